"""What a solver is. It only proposes coefficients: the objective scores them."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.objective.ledger import Ledger
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.elastic_net import Penalty

EXACT = 1e-13  # the tolerance for a model that users keep


@dataclass(frozen=True)
class Needs:
    """What a task asks of a solver, as far as that is known without the data."""

    l1: bool = False
    factors: bool = False
    free_features: bool = False  # some factors are 0
    loss: str = "squared"


@dataclass(frozen=True)
class Task:
    problem: Problem
    penalty: Penalty
    lambdas: Floats  # largest first
    tol: float
    start: Path | None = None  # guesses for the first λ, or the first several

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.problem, self.penalty)

    @property
    def is_smooth(self) -> bool:
        return self.penalty.l1 == 0 or not self.lambdas.any()

    @property
    def needs(self) -> Needs:
        factors = self.penalty.factors if self.lambdas.any() else np.ones(1)
        loss = self.problem.loss.name
        return Needs(not self.is_smooth, bool((factors != 1).any()), not factors.all(), loss)

    @property
    def ridges(self) -> Floats:
        return self.lambdas * self.penalty.l2

    def at(self, lambdas: Floats, start: Path | None = None) -> "Task":
        task = replace(self, lambdas=lambdas, start=start)
        vars(task)["ledger"] = self.ledger  # it is the same objective
        return task

    def on(self, features: Indices) -> "Task":
        """With only these features, which are ascending and hold the start's."""
        if len(features) == self.problem.n_features:
            return self
        start = self.start and self.start.trimmed().on(features).alone()
        problem, penalty = self.problem.on(features), self.penalty.on(features)
        return replace(self, problem=problem, penalty=penalty, start=start)

    def starts(self) -> Path:
        """A guess for every λ, over every feature, which the caller may overwrite."""
        known = (self.start or self.problem.null).on(np.arange(self.problem.n_features))
        return known[np.arange(len(self.lambdas)).clip(max=len(known) - 1)]


class Solver(ABC):
    """A module of this package holds one solver, whose dataclass fields are its options."""

    name: str
    remedy = "Use solver=auto."  # for a fit that misses the tolerance
    is_exact = False  # whether it reaches `EXACT` at little extra cost
    finds_shortest = False  # of the many solutions of a singular problem
    imports: ClassVar[tuple[str, ...]] = ()  # slow ones, which it leaves until it solves

    def refusal(self, needs: Needs) -> str | None:
        """Why this solver cannot do that, to follow its name in a sentence."""
        return None

    def attempts(self, task: Task) -> Iterator["Solver"]:
        """The solvers to try, each only if the one before misses the tolerance."""
        yield self

    @abstractmethod
    def solve(self, task: Task) -> Path: ...


class IterativeSolver(Solver):
    """A solver whose progress is worth watching."""

    @abstractmethod
    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        """The count of epochs so far and the fits by then, from the start to the answer."""

    def solve(self, task: Task) -> Path:
        return deque(self.iterates(task), maxlen=1)[0][1]


def closed_form_refusal(needs: Needs) -> str | None:
    if needs.l1:
        return "has no closed form for an L1 penalty"
    return None if needs.loss == "squared" else "has no closed form for classes"
