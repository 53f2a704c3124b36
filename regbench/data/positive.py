"""`dataset.positive`: the class whose log odds are modelled."""

from dataclasses import replace

import numpy as np

from regbench.data.dataset import Dataset
from regbench.data.tables.words import level_key, quoted, tidy
from regbench.errors import InputError, nearest_hint
from regbench.schema import rest_of


def with_positive(dataset: Dataset, label: str) -> Dataset:
    """Make it the second of two classes. Among more than two, all the others become one."""
    schema, test = dataset.schema, dataset.test
    if not (classes := schema.classes):
        raise InputError(
            f"dataset.positive names a class, and {quoted(schema.target_name)} holds numbers. "
            "Leave it out or, if they are classes, say dataset.task=classification."
        )
    alike = [name for name in classes if level_key(name) == level_key(label)]
    if len(alike) != 1 and tidy(label) not in alike:
        raise InputError(
            f"There is no class {quoted(label)} (dataset.positive). {nearest_hint(label, classes)}"
        )
    place = classes.index(name := alike[0] if len(alike) == 1 else tidy(label))
    other = classes[1 - place] if len(classes) == 2 else rest_of(name)
    merged = f"Modelling {quoted(name)} against the other {len(classes) - 1} classes together."
    return replace(
        dataset,
        schema=replace(
            schema,
            classes=(other, name),
            notes=schema.notes + (merged,) * (len(classes) > 2),
        ),
        y=np.equal(dataset.y, place).astype(float),
        test=test and test._replace(y=np.equal(test.y, place).astype(float)),
        is_reversed=len(classes) == 2 and place == 0,
    )
