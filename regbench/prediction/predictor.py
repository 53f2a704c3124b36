"""A fitted model with its encoding: all that prediction needs, stored as plain JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from regbench.arrays import Floats, Matrix
from regbench.errors import InputError
from regbench.features.base import Features
from regbench.features.baseline_hazard import BaselineHazard
from regbench.features.log_target import smeared
from regbench.losses.base import Loss
from regbench.losses.choice import chosen_loss
from regbench.plugins import Plugin
from regbench.result import LinearModel, Result
from regbench.schema import (
    INPUT_KINDS,
    NO_COLUMNS,
    Encoding,
    Formats,
    Number,
    TargetColumns,
    rest_of,
)

# Format 2 adds a recipe, a loss and a log target, and format 3 the target's columns and a hazard.
FORMAT = 3
_LOG_TARGET = ("smearing", "largest_target")


@dataclass(frozen=True)
class Predictor:
    model: LinearModel
    feature_names: tuple[str, ...]
    target_name: str
    classes: tuple[str, ...] | None
    n_samples: int  # that it was fitted to
    table_encoding: Encoding | None  # None where the features came as numbers, not from a table
    is_sparse: bool
    # Models of the first release have none of these.
    ranges: Floats | None = None
    index_range: tuple[int, int] | None = None
    converged: bool = True
    own_loss: Plugin | None = None
    target_columns: TargetColumns = NO_COLUMNS

    @classmethod
    def of(cls, result: Result) -> Predictor:
        assert result.model
        schema = result.schema
        return cls(
            result.model,
            schema.feature_names,
            schema.target_name,
            schema.classes,
            schema.n_samples,
            schema.encoding,
            schema.is_sparse,
            schema.ranges,
            schema.index_range,
            result.converged,
            result.job.loss,
            schema.target_columns,
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the X that it predicts from. A recipe makes other features of them."""
        return self.model.features.columns if self.model.features else self.feature_names

    @property
    def column_means(self) -> Floats:
        return self.model.features.column_means if self.model.features else self.model.means

    @property
    def encoding(self) -> Encoding:
        return self.table_encoding or Encoding(tuple(map(Number, self.columns)))

    @property
    def is_against_rest(self) -> bool:
        return bool(self.classes and self.classes[0] == rest_of(self.classes[1]))

    @property
    def loss(self) -> Loss:
        return chosen_loss(self.own_loss, self.classes, self.target_columns)

    def scores(
        self, X: Matrix, level_effects: Floats | float = 0.0, offsets: Floats | None = None
    ) -> Floats:
        """Those that predict the target in its own units, of shape (outputs, rows)."""
        loss, linear = self.loss, (self.model.scores(X) + level_effects).T
        return loss.shifted(smeared(loss, linear, self.model.smearing), offsets)

    def survival(self, risks: Floats, times: Sequence[float]) -> Floats:
        """Of shape (rows, times): the probability of no event up to each time, that included."""
        if not (hazard := self.model.hazard):
            raise InputError(
                "times is for a model of times to an event (dataset.event). Leave it out."
            )
        for time in times:
            if not 0 <= time <= hazard.times[-1]:
                raise InputError(
                    f"The training rows were followed from 0 to about {hazard.times[-1]:.6g}, and "
                    f"say nothing of survival at {time:.15g}. Give times within that."
                )
        return hazard.survival(risks, np.array(times, float))

    def to_json(self) -> str:
        encoding, features = self.table_encoding, self.model.features
        document = {
            "format": FORMAT,
            "target": self.target_name,
            "classes": self.classes,
            "n_samples": self.n_samples,
            "features": self.feature_names,
            "sparse": self.is_sparse,
            "intercept": self.model.intercept.tolist(),
            "coefficients": self.model.coef.tolist(),
            "means": self.model.means.tolist(),
            "ranges": None if self.ranges is None else self.ranges.tolist(),
            "index_range": self.index_range,
            "converged": self.converged,
            "encoding": encoding
            and {
                "inputs": [{"kind": source.kind, **vars(source)} for source in encoding.inputs],
                "habits": asdict(encoding.formats),  # the stored name
                "missing": encoding.missing,
                "untidy_names": encoding.untidy_names,
                "numbered": encoding.numbered,
            },
        }
        recipe = features.to_plain() if features else {}
        if self.model.smearing is not None:
            recipe["log_target"] = {key: getattr(self.model, key) for key in _LOG_TARGET}
        if recipe:
            document["recipe"] = recipe
        document["target_columns"] = asdict(self.target_columns)
        if hazard := self.model.hazard:
            document["hazard"] = [hazard.times.tolist(), hazard.values.tolist()]
        if self.own_loss:
            document["loss"] = asdict(self.own_loss)
        return json.dumps(document)

    @classmethod
    def from_json(cls, text: str | bytes) -> Predictor:
        document = json.loads(text)
        if document["format"] > FORMAT:
            raise InputError("A later release of regbench stored this model. Upgrade to use it.")
        stored = document["encoding"]
        encoding = stored and Encoding(
            tuple(INPUT_KINDS[fields.pop("kind")](**fields) for fields in stored["inputs"]),
            Formats(**stored["habits"]),
            tuple(stored["missing"]),
            stored["untidy_names"],
            stored.get("numbered"),
        )
        coef, intercept, means = (
            np.array(document[k]) for k in ("coefficients", "intercept", "means")
        )
        names, loss = tuple(document["features"]), document.get("loss")
        recipe = document.get("recipe", {})
        features = Features.from_plain(recipe, names) if "plugin" in recipe else None
        hazard = BaselineHazard(*np.array(document["hazard"])) if "hazard" in document else None
        return cls(
            model=LinearModel(
                coef, intercept, means, features, hazard=hazard, **recipe.get("log_target", {})
            ),
            feature_names=names,
            target_name=document["target"],
            classes=document["classes"] and tuple(document["classes"]),
            n_samples=document["n_samples"],
            table_encoding=encoding,
            is_sparse=document["sparse"],
            ranges=np.array(document["ranges"]) if document.get("ranges") else None,
            index_range=document.get("index_range"),
            converged=document.get("converged", True),
            own_loss=loss and Plugin(**loss),
            target_columns=TargetColumns(**document.get("target_columns", {})),
        )
