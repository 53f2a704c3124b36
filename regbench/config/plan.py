"""From words to the jobs that they ask for."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from regbench.config.arguments import Arguments
from regbench.config.catalog import GROUPS, options
from regbench.config.composer import Base, Composer
from regbench.config.job_config import (
    ExecutionSettings,
    PlannedJob,
    build_job,
    build_settings,
    is_penalized_key,
)
from regbench.config.overrides import Reading, WordReader, require_size
from regbench.config.refusals import refuse_choice, refuse_key
from regbench.config.typed import Node, build, field_types
from regbench.config.words import Word, job_word
from regbench.data.dataset import CLASSIFICATION
from regbench.data.frame import Frame, Frames
from regbench.data.generators.families import COX, FAMILIES
from regbench.errors import InputError
from regbench.plugins import is_estimator, named_class
lazy from regbench.runner import Progress

_TEXT_KEYS = ("cv.column", "tracking.uri", "tracking.experiment", "cluster", "predictions")
_READINGS = {str: Reading.TEXT, str | None: Reading.TEXT, tuple[str, ...]: Reading.NAMES}


@dataclass(frozen=True)
class Plan:
    jobs: tuple[PlannedJob, ...]  # no two the same
    settings: ExecutionSettings
    is_sweep: bool
    study: Any | None
    # What a Hydra launcher needs.
    composer: Composer
    hydra_config: DictConfig
    frames: Frames | None = None  # the rows of `dataset=frame`


def make_plan(
    arguments: Arguments, progress: Progress = lambda *_: None, frames: Frames | None = None
) -> Plan:
    planner = _Planner(arguments, has_frame=frames is not None)
    jobs: dict[str, PlannedJob] = {}
    shared = None
    for config in planner.configs(progress):
        planned = build_job(config)
        jobs.setdefault(planned.identity, planned)
        these = build_settings(config), config.get("study")
        if these != (shared := shared or these):
            raise InputError(
                "tracking.*, workers, cluster, output, predictions and study hold for a whole "
                "sweep. Give each of them one value."
            )
    assert shared is not None
    settings, study = shared
    if frames and not all(isinstance(one.job.dataset, Frame) for one in jobs.values()):
        raise InputError("data= stands in place of a dataset. Leave dataset=… out.")
    if settings.cluster and not planner.is_sweep:
        raise InputError("cluster is for sweeps. Add -m, which also runs a single job there.")
    if settings.predictions_file and planner.is_sweep:
        raise InputError("predictions is for one job. Run the sweep, and then its winner alone.")
    study = _build_study(study, jobs.values()) if study else None
    is_wanted = getattr(study, "includes", lambda _: True)
    return Plan(
        jobs=tuple(one for one in jobs.values() if is_wanted(one.job)) or tuple(jobs.values()),
        settings=settings,
        is_sweep=planner.is_sweep,
        study=study,
        composer=planner.composer,
        hydra_config=planner.first.whole,
        frames=frames,
    )


class _Planner:
    def __init__(self, arguments: Arguments, has_frame: bool) -> None:
        self.folders = arguments.folders
        self.composer = Composer(arguments)
        texts = arguments.words
        if has_frame and OmegaConf.select(self._base([]).own, "dataset.name") != "frame":
            texts = ("dataset=frame", *(text for text in texts if text != "dataset=file"))
        self.words = _last_of_each(map(job_word, texts))

        # A study, or any config, may turn the command into a sweep and bring words of its own.
        self.reader = WordReader(self.composer.loader, sweeping=True)
        self.first = self._base([axis[0] for axis in self._choice_axes().values()])
        hydra = self.first.whole.hydra
        self.is_sweep = arguments.multirun or hydra.mode == RunMode.MULTIRUN
        self.reader.sweeping = self.is_sweep
        if self.is_sweep:
            if hydra.runtime.choices["hydra/sweeper"] != "basic":
                raise InputError("regbench sweeps by itself. Leave hydra/sweeper out.")
            theirs = (f"{key}={value}" for key, value in (hydra.sweeper.params or {}).items())
            self.words = _last_of_each([*map(job_word, theirs), *self.words])

    def configs(self, progress: Progress) -> Iterable[Node]:
        """Each combination's config, in the order of Hydra's own sweeper."""
        choices = self._choice_axes()
        require_size(prod(map(len, choices.values())))
        bases = [self._base(each) for each in product(*choices.values())]
        for word in choices:
            if is_penalized_key(word.key) and all(base.has_own_model for base in bases):
                refuse_key(word.key, bases, self.folders)
        readings = _readings(bases)
        losses = {OmegaConf.select(base.own, "loss.name") for base in bases}
        axes = {
            word: choices.get(word) or self._values(word, bases, readings) for word in self.words
        }
        require_size(count := prod(map(len, axes.values())))
        for done, combination in enumerate(product(*axes.values())):
            progress("Planning the jobs", done, count)
            chosen = dict(zip(axes, combination, strict=True))
            base = self._base([chosen.pop(word) for word in choices])
            config = base.with_values([chosen[w] for w in chosen if w.config_key in base.keys])
            yield _with_family(config, losses)

    def _choice_axes(self) -> dict[Word, list[Override]]:
        """The words that change how the config is composed, with their values."""
        return {word: self._choices(word) for word in self.words if _is_choice(word)}

    def _choices(self, word: Word) -> list[Override]:
        if word.key not in GROUPS:
            if len(overrides := self.reader.overrides(word)) > 1:
                raise InputError(f"{word.key} holds for a whole sweep. Give it one value.")
            return overrides
        known = [option.name for option in options(self.folders, word.key)]
        try:
            overrides = self.reader.overrides(word)
        except InputError:
            if set(",()") & set(word.value or ""):
                raise
            refuse_choice(word.key, str(word.value), known)
        for override in overrides:
            if not override.is_delete() and override.value() not in known:
                refuse_choice(word.key, override.get_value_element_as_str(), known)
        return overrides

    def _values(
        self, word: Word, bases: Sequence[Base], readings: dict[str, Reading]
    ) -> list[Override]:
        if (group := word.key.removesuffix(".name")) != word.key and group in GROUPS:
            raise InputError(f"{word.key} is only a label. Did you mean {group}={word.value}?")
        if not any(word.config_key in base.keys for base in bases):
            refuse_key(word.config_key, bases, self.folders)
        return self.reader.overrides(word, readings.get(word.key, Reading.GRAMMAR))

    def _base(self, choices: Iterable[Override]) -> Base:
        return self.composer.compose(tuple(str(choice.input_line) for choice in choices))


def _with_family(config: Node, losses: Collection[str]) -> Node:
    """By default, synthetic data is drawn so that all these losses can score it."""
    dataset, loss = config.get("dataset"), config.get("loss")
    if isinstance(dataset, dict) and dataset.get("family", "") is None:
        is_cox = isinstance(loss, dict) and loss.get("name") == COX
        suitable = (family for family in FAMILIES if family in losses and (family == COX) == is_cox)
        dataset["family"] = None if dataset.get("task") == CLASSIFICATION else next(suitable, None)
    return config


def _last_of_each(words: Iterable[Word]) -> list[Word]:
    return list({(word.prefix, word.key): word for word in words}.values())


def _is_choice(word: Word) -> bool:
    if word.key.startswith(("hydra.", "hydra/")):
        return True
    return word.key in GROUPS and not (word.value or "").startswith("{")


def _readings(bases: Sequence[Base]) -> dict[str, Reading]:
    """The keys that hold text. The field types of a `_target_` tell which of its keys do."""
    readings = dict.fromkeys(_TEXT_KEYS, Reading.TEXT)
    groups = [group for group in GROUPS if group != "study"]
    targets = {(g, b.own[g]._target_) for b in bases for g in groups if f"{g}._target_" in b.keys}
    for group, target in targets:
        if is_estimator(group, target):
            continue
        for name, kind in field_types(named_class(group, target)).items():
            readings[f"{group}.{name}"] = _READINGS.get(kind, Reading.GRAMMAR)
    return readings


def _build_study(node: Node, jobs: Iterable[PlannedJob]) -> Any:
    values = {key: value for key, value in node.items() if key not in ("name", "_target_")}
    study = build(named_class("study", node.get("_target_")), "study.", values)
    for planned in jobs if getattr(study, "needs_true_model", False) else ():
        if (job := planned.job).changes_coefficients:
            part = job.loss or job.features or job.model
            word = "features.log_target" if job.log_target else "loss=auto"
            word = f"{part.group}={part.name}" if part else word
            raise InputError(
                f"This study sets coefficients against the true ones, which {word} does not "
                "allow. Leave it out, or sweep with -m in place of the study."
            )
    return study
