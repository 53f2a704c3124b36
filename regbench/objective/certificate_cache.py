"""Certificates that are already worked out, so that no fit is scored twice."""

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.objective.certificate import Certificate, assess, certify
from regbench.objective.derivatives import Derivatives
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty

Words = NDArray[np.uint64]


class CertificateCache:
    """A solver may have its fits scored on the way, but cannot write a score itself.

    Scores are filed under a digest of λ and of every bit of the fit.
    """

    def __init__(self, problem: Problem, penalty: Penalty) -> None:
        self._problem, self._penalty = problem, penalty
        self._known: dict[int, list[float]] = {}

    def score(self, lambdas: Floats, path: Path) -> tuple[Derivatives, Certificate]:
        at = self._problem.evaluate(path)
        found = assess(self._problem, self._penalty, lambdas, path, at)
        self._file(_digests(lambdas, path), found)
        return at, found

    def certify(self, lambdas: Floats, path: Path) -> Certificate:
        if not self._known:
            return certify(self._problem, self._penalty, lambdas, path)
        digests = _digests(lambdas, path)
        if new := [fit for fit, digest in enumerate(digests) if digest not in self._known]:
            found = certify(self._problem, self._penalty, lambdas[new], path[new])
            self._file([digests[fit] for fit in new], found)
        return Certificate(*np.transpose([self._known[digest] for digest in digests]))

    def _file(self, digests: list[int], found: Certificate) -> None:
        self._known.update(zip(digests, np.array(found).T.tolist(), strict=True))


def _digests(lambdas: Floats, path: Path) -> list[int]:
    heads = np.concatenate((lambdas[:, np.newaxis], path.intercepts), axis=1)
    coefs = np.ascontiguousarray(path.coefs)
    return _digest_words(heads.view(np.uint64), path.support, coefs.view(np.uint64)).tolist()


@kernel
def _digest_words(heads: Words, support: Indices, coefs: Words) -> Words:
    """Zeros add nothing, so that the same fit has one digest over any support."""
    digests, outputs = np.empty(len(heads), np.uint64), coefs.shape[1]
    for fit in range(len(heads)):
        total = np.uint64(0)
        for place in range(heads.shape[1]):
            total += _mixed(heads[fit, place], -1 - place)
        for k in range(outputs):
            for position in range(len(support)):
                word = coefs[fit, k, position]
                is_zero = word << np.uint64(1) == 0  # of either sign
                total += np.uint64(0) if is_zero else _mixed(word, support[position] * outputs + k)
        digests[fit] = total
    return digests


@routine
def _mixed(word: np.uint64, place: int) -> np.uint64:
    """SplitMix64, by which every bit of the input changes about half of the output's."""
    word += np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))
