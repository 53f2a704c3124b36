"""From the `loss` key and the target's kind to a loss."""

from collections.abc import Sequence

from regbench.errors import UnsupportedError
from regbench.losses.base import Loss
from regbench.losses.logistic import Logistic
from regbench.losses.softmax import Softmax
from regbench.losses.squared import Squared
from regbench.plugins import Plugin


def chosen_loss(plugin: Plugin | None, classes: Sequence[str] | None) -> Loss:
    """With no plug-in, that of `loss=auto`."""
    if not classes:
        return plugin.build(Loss) if plugin else Squared()
    if plugin:
        raise UnsupportedError(
            f"loss={plugin.name} is for numbers, and the target has {len(classes)} classes. Leave "
            "loss out or, if they are amounts, say dataset.task=regression."
        )
    return (Logistic if len(classes) == 2 else Softmax)(tuple(classes))
