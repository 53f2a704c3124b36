"""The text of coefficients.csv."""

from collections.abc import Iterator

from regbench.data.tables.export import csv_text
from regbench.result import Result

INTERCEPT = "(intercept)"


def output_classes(result: Result) -> tuple[str, ...] | None:
    """The class that each row of coefficients speaks for. Of two classes, that is the second."""
    assert result.model
    classes = result.schema.classes
    return classes and classes[-len(result.model.coef) :]


def coefficients_csv(result: Result) -> str:
    """The intercept and then each feature, in the data's order; for classes, once a class."""
    return csv_text(coefficient_headings(result), coefficient_rows(result))


def coefficient_headings(result: Result) -> list[str]:
    label = ["class"] if result.schema.classes else []
    return [*label, "feature", "coefficient", *result.coefficient_details]


def coefficient_rows(result: Result) -> Iterator[list[object]]:
    assert result.model
    model, details = result.model, result.coefficient_details
    classes = output_classes(result)
    for output, intercept in enumerate(model.intercept.tolist()):
        label = [classes[output]] if classes else []
        yield [*label, INTERCEPT, intercept, *[None] * len(details)]
        columns = [values[output].tolist() for values in (model.coef, *details.values())]
        for row in zip(result.schema.feature_names, *columns, strict=True):
            yield [*label, *row]
