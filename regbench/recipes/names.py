"""The built-in recipes by name, for callers that have no config."""

from regbench.errors import require_choice
from regbench.plugins import Plugin

RECIPES = {
    "linear": "regbench.recipes.linear.Linear",
    "curves": "regbench.recipes.curves.Curves",
    "interactions": "regbench.recipes.interactions.Interactions",
}


def named_recipe(name: str, missing_flags: bool | None) -> Plugin | None:
    """None for the data's own columns as they stand."""
    require_choice("features", name, RECIPES)
    with_flags = name != "linear" if missing_flags is None else missing_flags
    if name == "linear" and not with_flags:
        return None
    return Plugin("features", name, RECIPES[name], {"missing_flags": with_flags})
