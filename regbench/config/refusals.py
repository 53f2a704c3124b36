"""Words that mean nothing here, and what the user probably meant."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from regbench.config.catalog import GROUPS, options
from regbench.config.composer import Base
from regbench.config.job_config import is_penalized_key
from regbench.config.words import key_hint
from regbench.errors import InputError, nearest_hint
from regbench.job import PENALTIES, PENALTY_ALIASES

# Names that other libraries use.
_SYNONYMS = {
    "alpha": "lambda",
    "lam": "lambda",
    "n_jobs": "workers",
    "random_state": "seed",
    "data": "dataset",
}


def refuse_choice(group: str, value: str, known: Sequence[str]) -> NoReturn:
    hint = nearest_hint(value, known)
    if group == "dataset" and Path(value).suffix:
        hint = f"For a table of your own: dataset=file dataset.path={value} dataset.target=COLUMN"
    elif group == "cv" and value.isdigit():
        hint = f"Did you mean cv.folds={value}?"
    elif group == "model" and value in (*PENALTIES, *PENALTY_ALIASES):
        hint = f"Did you mean penalty={value}?"
    raise InputError(f"Unknown {group} {value!r}. {hint}")


def refuse_key(key: str, bases: Sequence[Base], folders: Sequence[Path]) -> NoReturn:
    """Refuse a key that none of the jobs would use."""
    if is_penalized_key(key) and all(base.has_own_model for base in bases):
        models = ",".join(dict.fromkeys(str(base.own.model.name) for base in bases))
        raise InputError(
            f"{key} means nothing to model={models}. Leave it out, or set the two against each "
            f"other with -m model=penalized,{models}."
        )
    if key == "lambda":
        raise InputError("lambda means nothing to penalty=none. Leave it out, or take a penalty.")
    offered = [option for group in GROUPS for option in options(folders, group)]
    if owners := [option for option in offered if key in option.keys]:
        group = owners[0].group
        chosen = dict.fromkeys(str(base.own[group].name) for base in bases if group in base.keys)
        raise InputError(
            f"{key} means nothing to {group}={','.join(chosen)}. It goes with "
            f"{' or '.join(f'{group}={option.name}' for option in owners)}."
        )
    in_use = sorted({name for base in bases for name in base.keys if "_target_" not in name})
    known = [*in_use, *GROUPS, *(name for option in offered for name in option.keys)]
    hint = key_hint(_SYNONYMS.get(key, key), known)
    raise InputError(
        f"Unknown key {key!r}. {hint if hint.endswith('?') else 'See regbench --help.'}"
    )
