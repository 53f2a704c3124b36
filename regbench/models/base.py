"""What a model is: anything that is fitted to training rows, and predicts held-out ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.dataset import Dataset, TestSet
from regbench.errors import InputError, UnsupportedError
from regbench.evaluation.folds import Folds
from regbench.evaluation.predictions import Prediction, Predictions
from regbench.evaluation.workers import Workers
from regbench.features.log_target import smeared, smearing_factor
from regbench.features.rows import TrainingRows, as_taken_by
from regbench.result import Result
from regbench.training.recipes import learnt_from
from regbench.training.sample import Sample


@dataclass(frozen=True)
class Assessment:
    """A model's held-out predictions. A subclass adds what else its model can tell."""

    predictions: Predictions
    seconds: float

    def with_extras(self, result: Result, dataset: Dataset, in_detail: bool) -> Result:
        return result

    def notes(self, result: Result, is_suspect: bool) -> Iterator[str]:
        """Sentences on the fit. Data that `is_suspect` may have wild cells or a leak."""
        return iter(())


class Model(ABC):
    """A rival to the penalized linear model, scored on the same folds and by the same loss.

    A subclass is a frozen dataclass whose fields are its `model.*` keys, and defines `fit`.

    Attributes
    ----------
    takes_sparse : bool
        Whether sparse data may be handed over as it is. If not, it is made dense.
    imports : tuple of str
        Slow modules that `fit` imports. They are loaded before the clock starts.
    """

    takes_sparse: ClassVar[bool] = False
    imports: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def fit(self, rows: TrainingRows) -> Callable[[Matrix], ArrayLike]:
        """Learn from one training set. Folds may call this on several threads at once.

        Returns
        -------
        callable
            From the features of other rows to their predictions: of shape (rows,) for numbers,
            and for classes the probabilities, of shape (rows, classes).
        """

    def assess(self, sample: Sample, repeats: Sequence[Folds], workers: Workers) -> Assessment:
        for module in self.imports:
            import_module(module)
        started = perf_counter()
        predictions = [
            workers.map("Scoring the folds", partial(self._predict, sample, one), range(len(one)))
            for one in repeats
        ]
        return Assessment(predictions, perf_counter() - started)

    def _predict(self, sample: Sample, folds: Folds, fold: int) -> Prediction:
        split = folds[fold]
        sample = learnt_from(sample, split.train)
        offsets = sample.observed.offsets_of(split.test)
        return Prediction.of(
            split, self._scores(sample, split.train, sample.X[split.test], offsets)
        )

    def test_scores(self, sample: Sample, test: TestSet) -> Floats:
        """From a fit to all of the sample."""
        sample = learnt_from(sample, sample.rows)
        X = sample.features.transform(test.X) if sample.features else test.X
        return self._scores(sample, sample.rows, X, test.offsets)

    def _scores(self, sample: Sample, train: Indices, X: Matrix, offsets: Floats | None) -> Floats:
        sample, loss, name = sample.without_offsets(), sample.loss, type(self).__name__
        if sample.offsets is not None:
            raise UnsupportedError(f"{name} takes no offset under this loss. Use model=penalized.")
        rows = sample.training_rows(train)
        predict = self.fit(replace(rows, X=as_taken_by(self, rows.X)))

        def scores_of(X: Matrix) -> Floats:
            found = np.asarray(predict(as_taken_by(self, X)), float)
            if found.shape != (shape := (X.shape[0], *loss.prediction_shape)):
                raise InputError(f"{name} gave predictions of shape {found.shape}, not {shape}.")
            if not np.isfinite(scores := loss.scores_of(found)).all():
                raise InputError(
                    f"{name} predicted NaN, or values that the loss cannot score. For classes, "
                    "give probabilities that sum to 1, and under a log link, values above 0."
                )
            return scores

        if not sample.is_logged:
            return loss.shifted(scores_of(X), offsets)
        factor = smearing_factor(loss, rows.y, scores_of(sample.X[train]), rows.weights)
        return smeared(loss, scores_of(X), factor)
