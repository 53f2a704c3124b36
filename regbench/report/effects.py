"""What a model's effects are measured in."""

from collections.abc import Sequence
from typing import NamedTuple

from regbench.report.runs import FinishedRun
from regbench.report.text import shortened
from regbench.result import Result


class EffectScale(NamedTuple):
    target: str
    classes: Sequence[str]
    is_logged: bool
    loss: str  # empty for a user's own, whose link is not known by name

    @classmethod
    def of_result(cls, result: Result) -> EffectScale:
        schema, own = result.schema, result.job.loss
        loss = own.name if own else "cox" if schema.target_columns.event else "auto"
        if own and own.source_digest:
            loss = ""
        return cls(schema.target_name, schema.classes or (), result.job.log_target, loss)

    @classmethod
    def of_run(cls, run: FinishedRun) -> EffectScale:
        assert run.coefficients
        stored, params = run.coefficients(), run.params
        loss = params.get("loss", "cox" if "dataset.event" in params else "auto")
        if "loss.source_digest" in params:
            loss = ""
        return cls(stored.target, stored.classes, "features.log_target" in params, loss)

    @property
    def has_log_link(self) -> bool:
        return self.loss in ("poisson", "gamma", "tweedie", "cox")

    @property
    def unit(self) -> str:
        if len(self.classes) == 2:
            return f"the log odds of {shortened(self.classes[1], 30)}"
        if self.classes or not self.loss:
            return "the classes' scores" if self.classes else "the linear predictor"
        if self.loss == "cox":
            return "the log hazard"
        return f"{'log ' * (self.is_logged + self.has_log_link)}{shortened(self.target, 40)}"

    @property
    def meaning(self) -> str:
        return f"Importance: the standard deviation of its effect on {self.unit}."
