"""The `penalty` parameter, in a form that scikit-learn's feature selection knows for a lasso.

`SelectFromModel` keeps every non-zero coefficient only if the class's name holds "Lasso", or if
`penalty == "l1"`. Otherwise it keeps those above the mean. It has no tag or hook for this.
"""

from typing import Any

_LASSOS = ("lasso", "relaxed-lasso", "adaptive-lasso", "group-lasso", "mcp", "scad")


class _LassoName(str):
    def __eq__(self, other: object) -> bool:
        return other in (str(self), "l1")

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class PenaltyName:
    def __init__(self, default: str) -> None:
        self._default = default

    def __get__(self, estimator: Any, owner: type | None = None) -> str:
        return self._default if estimator is None else vars(estimator)["penalty"]

    def __set__(self, estimator: Any, name: str) -> None:
        # `clone` checks that a parameter stays the very object that it passed.
        is_plain_lasso = type(name) is str and name in _LASSOS
        vars(estimator)["penalty"] = _LassoName(name) if is_plain_lasso else name
