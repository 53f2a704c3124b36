"""A result in a notebook or a script: DataFrames, figures and predictions."""

from __future__ import annotations  # or defining a class would resolve the lazy imports

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
lazy from pandas import DataFrame, Index

from regbench.data.tables.words import level_key, tidy
from regbench.errors import InputError, nearest_hint
from regbench.prediction.predictor import Predictor
from regbench.report.effects import EffectScale
from regbench.report.predictions import (
    held_out_columns,
    prediction_columns,
    require_threshold,
    survival_columns,
)
from regbench.result import TEST_FOLD, Result
from regbench.schema import Schema
lazy from regbench.prediction.new_rows import overshoot_notes, rows_from_frame
lazy from regbench.report.coefficients import coefficient_headings, coefficient_rows
lazy from regbench.report.figures.canvas import Figure, new_figure
lazy from regbench.report.figures.effects import draw_effects
lazy from regbench.report.figures.fits import has_curve
lazy from regbench.report.notebook_view import notebook_view
lazy from regbench.report.run_figures import fit_figures
lazy from regbench.report.shown_fit import ShownFit


@dataclass(frozen=True, repr=False)
class LoggedResult(Result):
    """What `regbench.run` returns: a `regbench.result.Result`, and ways to look at it.

    Attributes
    ----------
    run_id : str
        Of its run in the store.
    """

    run_id: str = ""
    _index: Index | None = None  # of the frame that it was fitted to
    _test_index: Index | None = None
    _labels: Mapping[str, Any] = field(default_factory=dict)  # the classes, as that frame has them

    def predict(
        self, rows: DataFrame, threshold: float | None = None, times: Sequence[float] = ()
    ) -> DataFrame:
        """Predict new rows with the fit to all training rows.

        Parameters
        ----------
        rows : pandas.DataFrame
            With the training table's columns, in any order. Others are ignored.
        threshold : float, optional
            For two classes, the probability from which the second is predicted.
        times : sequence of float, optional
            For times to an event, those at which to give the probability of none so far.

        Returns
        -------
        pandas.DataFrame
            With the index of `rows`: ``prediction`` and, for each class, ``probability_LABEL``.
            For times to an event it is the relative risk, and each time adds ``survival_TIME``.

        Warns
        -----
        UserWarning
            Of new levels, and of values far outside the training range.
        """
        self._require_model("predict with")
        if not isinstance(rows, DataFrame):
            raise InputError(f"predict takes a pandas DataFrame, not {type(rows).__name__}.")
        require_threshold(threshold, self.schema.classes)
        new = rows_from_frame(predictor := Predictor.of(self), rows)
        means = new.means(predictor)
        for note in (*new.notes, *overshoot_notes(predictor, means, new.lines)):
            warnings.warn(note, stacklevel=2)
        columns = prediction_columns(means, predictor.classes, threshold)
        columns |= survival_columns(predictor, means, np.ravel(times).tolist())
        return self._relabelled(DataFrame(columns, rows.index))

    @property
    def coefficients(self) -> DataFrame:
        """The intercept and each feature, with the columns of ``coefficients.csv``."""
        self._require_model("list")
        return DataFrame(coefficient_rows(self), columns=coefficient_headings(self))

    @property
    def importances(self) -> DataFrame:
        """Each ``column`` and pair that the model uses, its ``importance`` and its ``terms``.

        Importance is the standard deviation of its effect over the training rows.
        """
        self._require_model("explain")
        rows = [(one.name, one.importance, one.n_terms) for one in self.effects]
        return DataFrame(rows, columns=["column", "importance", "terms"])

    @property
    def predictions(self) -> DataFrame:
        """Each row's ``fold`` and ``target``, and its ``prediction`` by a fit that never saw it.

        The rows of a frame keep its index. Those of a test set have the fold ``"test"``.
        """
        table = self._relabelled(DataFrame(held_out_columns(self)))
        if self._index is not None and (rows := self.held_out):
            is_test = rows.folds == TEST_FOLD
            own, tested = rows.lines[~is_test], rows.lines[is_test]
            test_index = tested if self._test_index is None else self._test_index[tested - 1]
            index = self._index[own - 1]
            table.index = index.append(DataFrame(index=test_index).index) if len(tested) else index
        return table

    def plot_cv(self) -> Figure:
        """Draw the held-out and training error along λ."""
        return self._plot("cv_curve")

    def plot_path(self) -> Figure:
        """Draw the standardized coefficients along λ."""
        return self._plot("coefficient_path")

    def plot_effects(self, columns: Sequence[str] | None = None) -> Figure:
        """Draw what each column, or pair of columns, adds to a prediction.

        Parameters
        ----------
        columns : sequence of str, optional
            Names from `importances`. By default, its first nine.
        """
        self._require_model("explain")
        known = {effect.name: effect for effect in self.effects}
        names = [columns] if isinstance(columns, str) else columns
        for name in names or ():
            if name not in known:
                raise InputError(
                    f"The model has no effect of {name!r}. {nearest_hint(name, known)}"
                )
            if not known[name].axes:
                raise InputError(f"Too few rows stand behind the effect of {name!r} to draw it.")
        effects = self.effects[:9] if names is None else [known[name] for name in names]
        scale = EffectScale.of_result(self)
        return new_figure(lambda: draw_effects(effects, scale, len(effects)))

    def _plot(self, name: str) -> Figure:
        self._require_model("draw")
        if not (self.path and has_curve(self.path)):
            raise InputError("This fit has one λ, so there is no curve along it. Use lambda=auto.")
        figures = fit_figures(ShownFit.of_result(self))
        return new_figure(lambda: next(axes for one, axes in figures if one == name))

    def _relabelled(self, table: DataFrame) -> DataFrame:
        names = {"prediction", "target"} & set(table) if self._labels else ()
        return table.assign(**{name: table[name].map(self._labels) for name in names})

    def _require_model(self, verb: str) -> None:
        if self.job.model:
            raise InputError(
                f"model={self.job.model.name} is scored and not kept, so there is no model to "
                f"{verb}. Run it with model=penalized."
            )

    def _repr_html_(self) -> Any:
        return notebook_view(self)


def own_labels(frame: DataFrame, schema: Schema) -> dict[str, Any]:
    """Classes are text. Where the frame has numbers or booleans, predictions should equal those."""
    columns = [cells for name, cells in frame.items() if tidy(str(name)) == schema.target_name]
    if not (schema.classes and columns):
        return {}
    values = [
        one for one in columns[0].dropna().drop_duplicates().tolist() if not isinstance(one, str)
    ]
    by_key = {level_key(str(value)): value for value in values}
    return {name: by_key.get(level_key(name), name) for name in schema.classes} if values else {}
