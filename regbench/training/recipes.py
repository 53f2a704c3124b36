"""A sample's features under its recipe."""

import hashlib
from dataclasses import replace

import numpy as np

from regbench.arrays import Indices
from regbench.errors import InputError, UnsupportedError
from regbench.features.base import Features, Recipe
from regbench.plugins import Plugin
from regbench.training.checks import canonical, gappy_features
from regbench.training.sample import Sample

_MOST_KEPT = 64  # learnt recipes; leave-one-out has thousands


def with_recipe(sample: Sample, recipe: Plugin | None) -> Sample:
    """One that learns nothing is applied now, so that the folds can pool their moments."""
    sample = replace(sample, recipe=recipe, learnt={})
    if recipe is None or recipe.build(Recipe).learns:
        return sample
    return replace(_applied(sample, sample.rows), source=sample)


def as_fitted(sample: Sample, log_target: bool) -> Sample:
    """With the targets that the loss meets. Least squares takes its offsets out of them."""
    if not log_target:
        return sample.without_offsets() if sample.loss.is_quadratic else sample
    if sample.offsets is not None or not sample.loss.is_separable:
        raise UnsupportedError(
            "A log target goes with no exposure, offset or event. Leave it out: loss=poisson, "
            "gamma, tweedie and cox all multiply their effects already."
        )
    logs = np.log(np.where(sample.weights > 0, sample.y, 1))  # weight 0 allows any target
    return replace(sample, y=logs, original=sample, is_logged=True)


def learnt_from(sample: Sample, rows: Indices) -> Sample:
    """Every row's features, under a recipe that has seen only these rows."""
    if sample.source and _lacks_a_level(sample.source, rows):  # its stand-in has to be learnt
        sample = sample.source
    return _applied(sample, rows) if sample.recipe else sample


def _lacks_a_level(sample: Sample, rows: Indices) -> bool:
    if sample.one_hot is None or not (is_level := sample.one_hot >= 0).any():
        return False
    return not (np.bincount(rows, minlength=len(sample.y)) @ sample.X)[is_level].all()


def _applied(sample: Sample, rows: Indices) -> Sample:
    assert sample.recipe
    # A training set comes up again when the grid grows, and when its fold is scored.
    if not (features := sample.learnt.get(key := hashlib.sha256(rows.tobytes()).digest())):
        features = Features.learn(sample.recipe, sample.training_rows(rows))
        if len(sample.learnt) < _MOST_KEPT:
            sample.learnt[key] = features
    X = canonical(features.transform(sample.X))
    try:
        gappy = gappy_features(X, features.names)
    except InputError as error:
        cause = str(error).partition(". ")[0].removeprefix("Column ")
        raise InputError(f"features={sample.recipe.name} is at fault: {cause}.") from None
    made = replace(sample, X=X, gappy=gappy, names=features.names, features=features)
    return replace(made, encoding=None, recipe=None)
