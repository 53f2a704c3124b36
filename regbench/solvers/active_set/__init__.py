"""An exact active-set method along the path.

Least squares is one quadratic program a λ (`quadratic`). Other losses solve one in each proximal
Newton step (`shared_hessian`). Elastic nets with more non-zeros than rows go to the `dual`.
Groups, bounds and concave penalties have `blocks` in place of `quadratic`.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from regbench.linalg.lane_math import LANES
from regbench.losses.base import Loss
from regbench.objective.path import Path
from regbench.penalties.elastic_net import ElasticNet
from regbench.penalties.norms import NormPenalty
from regbench.solvers.active_set.blocks import BlockHessian, ConcaveModel, least_squares_by_blocks
from regbench.solvers.active_set.dual import DualNewton
from regbench.solvers.active_set.quadratic import Factor, minimise
from regbench.solvers.active_set.shared_hessian import SharedHessian
from regbench.solvers.base import Solver, Task
from regbench.solvers.pathwise.newton import newton_iterates
from regbench.solvers.pathwise.screening import follow_path

_FEW_FEATURES = 600  # screening these would cost more than it saves


@dataclass(frozen=True)
class ActiveSet(Solver):
    name = "active-set"
    losses = (Loss,)
    penalties = (NormPenalty,)
    is_exact = True

    def solve(self, task: Task) -> Path:
        is_elastic_net = isinstance(task.penalty, ElasticNet)
        if task.problem.loss.is_quadratic:
            if is_elastic_net and task.problem.n_features <= _FEW_FEATURES:
                return _least_squares(task)
            solve_primal = _least_squares if is_elastic_net else least_squares_by_blocks
            width, few = 2 * LANES, _FEW_FEATURES
        else:
            is_tall = task.problem.n_samples > 2 * task.problem.n_features  # so most will enter
            solve_primal, width = _proximal_newton, LANES
            few = _FEW_FEATURES if is_tall else _FEW_FEATURES // 2
        dual = DualNewton()

        def solve_block(block: Task) -> Path:
            return (dual.suits(block) and dual.solve(block)) or solve_primal(block)

        return follow_path(task, solve_block, width, few)


def _least_squares(task: Task) -> Path:
    problem, penalty = task.problem, task.elastic_net
    start = (task.start or problem.null)[:1].dense(problem.n_features)
    coefs = minimise(
        problem.gram,
        -problem.at_null.gradients[0],
        task.lambdas * penalty.l1,
        task.ridges,
        penalty.factors,
        np.ascontiguousarray(start[:, 0]),
        problem.score_scale,
        # A lasso step is exact at no extra cost. An elastic net's last digits take more solves.
        task.tol * problem.null_loss / 100 if penalty.l2 else 0.0,
        Factor.empty(problem.n_features),
    )
    return Path.of(coefs[:, np.newaxis])


def _proximal_newton(task: Task) -> Path:
    by_blocks = BlockHessian if task.penalty.is_convex else ConcaveModel
    model = SharedHessian(task) if isinstance(task.penalty, ElasticNet) else by_blocks(task)
    return deque(newton_iterates(task, model, max_steps=300), maxlen=1)[0]


SOLVER = ActiveSet
