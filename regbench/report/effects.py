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
    has_own_loss: bool  # whose link is not known by name

    @classmethod
    def of_result(cls, result: Result) -> EffectScale:
        schema, job = result.schema, result.job
        return cls(schema.target_name, schema.classes or (), job.log_target, bool(job.loss))

    @classmethod
    def of_run(cls, run: FinishedRun) -> EffectScale:
        assert run.coefficients
        stored, params = run.coefficients(), run.params
        return cls(stored.target, stored.classes, "features.log_target" in params, "loss" in params)

    @property
    def unit(self) -> str:
        if len(self.classes) == 2:
            return f"the log odds of {shortened(self.classes[1], 30)}"
        if self.classes or self.has_own_loss:
            return "the classes' scores" if self.classes else "the linear predictor"
        return f"{'log ' * self.is_logged}{shortened(self.target, 40)}"

    @property
    def meaning(self) -> str:
        return f"Importance: the standard deviation of its effect on {self.unit}."
