"""A fitted model with its encoding: all that prediction needs, stored as plain JSON."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

import numpy as np

from regbench.arrays import Floats, Matrix
from regbench.errors import InputError
from regbench.result import LinearModel, Result
from regbench.schema import INPUT_KINDS, Encoding, Formats, Number

FORMAT = 1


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

    @classmethod
    def of(cls, result: Result) -> Predictor:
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
        )

    @property
    def encoding(self) -> Encoding:
        return self.table_encoding or Encoding(tuple(map(Number, self.feature_names)))

    def predict(self, X: Matrix, offsets: Floats | float = 0.0) -> np.ndarray:
        """A number a row, or the likeliest class. `offsets` are added to the scores."""
        if self.classes is None:
            return (self.model.scores(X) + offsets)[:, 0]
        return np.array(self.classes, dtype=object)[self.probabilities(X, offsets).argmax(axis=1)]

    def probabilities(self, X: Matrix, offsets: Floats | float = 0.0) -> Floats:
        from scipy.special import softmax

        scores = self.model.scores(X) + offsets
        if scores.shape[1] == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        return softmax(scores, axis=1)

    def to_json(self) -> str:
        encoding = self.table_encoding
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
        arrays = (np.array(document[key]) for key in ("coefficients", "intercept", "means"))
        return cls(
            model=LinearModel(*arrays),
            feature_names=tuple(document["features"]),
            target_name=document["target"],
            classes=document["classes"] and tuple(document["classes"]),
            n_samples=document["n_samples"],
            table_encoding=encoding,
            is_sparse=document["sparse"],
            ranges=np.array(document["ranges"]) if document.get("ranges") else None,
            index_range=document.get("index_range"),
            converged=document.get("converged", True),
        )
