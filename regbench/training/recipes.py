"""A sample's features under its recipe."""

from dataclasses import replace

from regbench.arrays import Indices
from regbench.features.base import Features, Recipe
from regbench.plugins import Plugin
from regbench.training.checks import canonical, gappy_features
from regbench.training.sample import Sample


def with_recipe(sample: Sample, recipe: Plugin | None) -> Sample:
    """One that learns nothing is applied now, so that the folds can pool their moments."""
    sample = replace(sample, recipe=recipe)
    return sample if recipe and recipe.build(Recipe).learns else learnt_from(sample, sample.rows)


def learnt_from(sample: Sample, rows: Indices) -> Sample:
    """Every row's features, under a recipe that has seen only these rows."""
    if sample.recipe is None:
        return sample
    features = Features.learn(sample.recipe, sample.training_rows(rows))
    X = canonical(features.transform(sample.X))
    return replace(
        sample,
        X=X,
        gappy=gappy_features(X, features.names),
        names=features.names,
        one_hot=None if sample.one_hot is None else features.from_columns(sample.one_hot, -1),
        recipe=None,
        features=features,
    )
