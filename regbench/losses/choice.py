"""From the `loss` key and the target's kind to a loss."""

from collections.abc import Sequence

from regbench.errors import InputError, UnsupportedError
from regbench.losses.base import Loss
from regbench.losses.cox import Cox
from regbench.losses.logistic import Logistic
from regbench.losses.softmax import Softmax
from regbench.losses.squared import Squared
from regbench.plugins import Plugin
from regbench.schema import NO_COLUMNS, TargetColumns

BUILT_IN = {
    name: f"regbench.losses.{name}.{name.capitalize()}"
    for name in ("squared", "poisson", "gamma", "tweedie", "cox")
}


def chosen_loss(
    plugin: Plugin | None, classes: Sequence[str] | None, columns: TargetColumns = NO_COLUMNS
) -> Loss:
    """With no plug-in, that of `loss=auto`."""
    if classes and (plugin or columns.exposure or columns.event):
        key = (
            f"loss={plugin.name}"
            if plugin
            else f"dataset.{'event' if columns.event else 'exposure'}"
        )
        raise UnsupportedError(
            f"{key} is for numbers, and the target has {len(classes)} classes. Leave "
            f"{key.partition('=')[0]} out or, if they are amounts, say dataset.task=regression."
        )
    if classes and len(classes) > 2 and columns.offset:
        raise UnsupportedError(
            f"An offset is one number a row, and {len(classes)} classes have a score each. "
            "Leave it out, or model one class against the rest with dataset.positive."
        )
    if classes:
        return (Logistic if len(classes) == 2 else Softmax)(tuple(classes))
    loss = plugin.build(Loss) if plugin else Cox() if columns.event else Squared()
    if plugin and columns.event and not isinstance(loss, Cox):
        raise UnsupportedError(
            f"loss={plugin.name} would take censored times for times of events. Leave loss out."
        )
    if columns.exposure and isinstance(loss, Squared):
        return Squared.of_rates()
    if columns.exposure and (isinstance(loss, Cox) or not loss.has_log_link):
        raise UnsupportedError(
            "dataset.exposure multiplies a predicted count or amount, which this loss lacks. "
            "Leave it out, or give dataset.offset."
        )
    return loss


def named_loss(name: str, power: float) -> Plugin | None:
    """For an estimator's `loss`."""
    if name not in (known := [*BUILT_IN][:-1]):
        raise InputError(f"loss must be one of {', '.join(known)}, not {name!r}.")
    return Plugin("loss", name, BUILT_IN[name], {"power": power} if name == "tweedie" else {})
