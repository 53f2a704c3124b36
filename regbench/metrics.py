"""The metrics that `cv.metric` can name. The losses work them out."""

from typing import Any, NamedTuple


class Metric(NamedTuple):
    name: str  # as it is logged, after cv_
    label: str
    is_gain: bool = False  # higher is better, up to 1

    @property
    def loss_label(self) -> str:
        return f"1 − {self.label}" if self.is_gain else self.label

    def as_loss(self, value: Any) -> Any:
        """Lower is better. This is its own inverse."""
        return 1 - value if self.is_gain else value


LOSS_METRICS = ("log_loss", "deviance", "mse")  # the first that a run has is its loss's own
METRICS = {
    metric.name: metric
    for metric in (
        Metric("mse", "MSE"),
        Metric("mae", "MAE"),
        Metric("deviance", "deviance"),
        Metric("log_loss", "log loss"),
        Metric("brier", "Brier score"),
        Metric("auc", "AUC", is_gain=True),
        Metric("pr_auc", "PR-AUC", is_gain=True),
        Metric("accuracy", "accuracy", is_gain=True),
        Metric("c_index", "C-index", is_gain=True),
    )
}
METRIC_CHOICES = ("auto", *(name.replace("_", "-") for name in METRICS))


def chosen_metric(choice: str, own: str) -> Metric:
    """From the value of `cv.metric`, and the name of the loss's own."""
    return METRICS[own if choice == "auto" else choice.replace("-", "_")]
