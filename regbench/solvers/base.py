"""What a solver is. It only proposes coefficients: the objective certifies them."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.losses.base import Loss
from regbench.losses.logistic import Logistic
from regbench.losses.softmax import Softmax
from regbench.losses.squared import Squared
from regbench.objective.certificate_cache import CertificateCache
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.penalties.bounded import BoundedElasticNet
from regbench.penalties.elastic_net import ElasticNet
from regbench.penalties.norms import NormPenalty
from regbench.plugins import is_built_in

EXACT = 1e-13  # the tolerance for a model that users keep


@dataclass(frozen=True)
class Needs:
    """What a task asks of a solver, as far as that is known without the data."""

    l1: bool = False
    factors: bool = False
    free_features: bool = False  # some factors are 0
    loss: type[Loss] = Squared
    penalty: type[Penalty] = ElasticNet
    offsets: bool = False

    @property
    def has_plugin(self) -> bool:
        return not (is_built_in(self.loss) and is_built_in(self.penalty))


@dataclass(frozen=True)
class Task:
    """One path to solve.

    Attributes
    ----------
    problem : Problem
        The centred and scaled training set, with its loss.
    penalty : Penalty
    lambdas : ndarray
        Largest first.
    tol : float
        The certificate that each fit should reach.
    start : Path or None
        Warm starts for the first λ, or the first several.
    """

    problem: Problem
    penalty: Penalty
    lambdas: Floats
    tol: float
    start: Path | None = None

    @cached_property
    def certificates(self) -> CertificateCache:
        return CertificateCache(self.problem, self.penalty)

    @property
    def elastic_net(self) -> ElasticNet:
        """The penalty, for the solvers that take no other."""
        assert isinstance(self.penalty, ElasticNet)
        return self.penalty

    @property
    def norm_penalty(self) -> NormPenalty:
        """The penalty, for the solvers that take any built-in one."""
        assert isinstance(self.penalty, NormPenalty)
        return self.penalty

    @property
    def ridges(self) -> Floats:
        return self.lambdas * self.elastic_net.l2

    @property
    def has_l1(self) -> bool:
        is_sparse = isinstance(self.penalty, NormPenalty) and self.penalty.l1 > 0
        return bool(is_sparse and self.lambdas.any())

    @property
    def needs(self) -> Needs:
        factors = self.penalty.factors if self.lambdas.any() else np.ones(1)
        kinds = type(self.problem.loss), type(self.penalty)
        offsets = not self.problem.loss.is_quadratic and self.problem.rows.offsets is not None
        return Needs(self.has_l1, bool((factors != 1).any()), not factors.all(), *kinds, offsets)

    def at(self, lambdas: Floats, start: Path | None = None) -> Task:
        task = replace(self, lambdas=lambdas, start=start)
        vars(task)["certificates"] = self.certificates  # it is the same objective
        return task

    def on(self, features: Indices) -> Task:
        """With only these features, which are ascending and hold the start's."""
        if len(features) == self.problem.n_features:
            return self
        start = self.start and self.start.trimmed().on(features).alone()
        problem, penalty = self.problem.on(features), self.penalty.on(features)
        return replace(self, problem=problem, penalty=penalty, start=start)

    def starts(self) -> Path:
        """A start for every λ, over every feature, which the caller may overwrite."""
        known = (self.start or self.problem.null).on(np.arange(self.problem.n_features))
        if isinstance(self.penalty, NormPenalty):
            known = Path.of(self.penalty.feasible(known.coefs), known.intercepts)
        return known[np.arange(len(self.lambdas)).clip(max=len(known) - 1)]


class Solver(ABC):
    """An algorithm for the objective.

    A subclass is a frozen dataclass whose fields are its `solver.*` keys, and defines `solve`.

    Attributes
    ----------
    name : str
    losses, penalties : tuple of classes
        Those that it supports. `(Loss,)` and `(Penalty,)` opt in to all, users' own included.
    remedy : str
        Advice for a fit that misses the tolerance.
    """

    name: str
    losses: ClassVar[tuple[type[Loss], ...]] = (Squared, Logistic, Softmax)
    penalties: ClassVar[tuple[type[Penalty], ...]] = (ElasticNet,)
    remedy = "Use solver=auto."
    is_exact = False  # whether it reaches `EXACT` at little extra cost
    finds_minimum_norm = False  # among the solutions of a singular problem
    imports: ClassVar[tuple[str, ...]] = ()  # slow ones, which it leaves until it solves

    @abstractmethod
    def solve(self, task: Task) -> Path:
        """One fit for each of the task's λ."""

    def refusal(self, needs: Needs) -> str | None:
        """Any further reason that it cannot do a task, to follow its name in a sentence."""
        return None

    def why_not(self, needs: Needs) -> str | None:
        if not issubclass(needs.penalty, self.penalties):
            what = (
                "bounds"
                if needs.penalty is BoundedElasticNet
                else f"the penalty {needs.penalty.__name__}"
            )
            return f"does not support {what}"
        if not issubclass(needs.loss, self.losses):
            return self.refusal(needs) or f"does not support the loss {needs.loss.__name__}"
        if needs.offsets and Loss not in self.losses:
            return self.refusal(needs) or "takes no offsets, except in least squares"
        return self.refusal(needs)

    def attempts(self, task: Task) -> Iterator[Solver]:
        """The solvers to try, each only if the one before misses the tolerance."""
        yield self


class IterativeSolver(Solver):
    """A solver whose progress is worth watching."""

    @abstractmethod
    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        """The count of epochs so far and the fits by then, from the start to the answer."""

    def solve(self, task: Task) -> Path:
        return deque(self.iterates(task), maxlen=1)[0][1]


def closed_form_refusal(needs: Needs) -> str | None:
    """The `refusal` of a solver for ridge regression and least squares alone."""
    if needs.l1:
        return "has no closed form for an L1 penalty"
    other = "classes" if needs.loss in (Logistic, Softmax) else "this loss"
    return None if needs.loss is Squared else f"has no closed form for {other}"
