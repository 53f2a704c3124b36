"""The problems to time."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from benchmarks.engine.contest import GROUP_SIZE, Contest
from regbench.arrays import Floats, Matrix
from regbench.data.generators import families
from regbench.data.generators.correlation import Autoregressive, Blocks
from regbench.losses.choice import BUILT_IN, chosen_loss
from regbench.objective.grid import log_grid
from regbench.penalties.base import Penalty
from regbench.penalties.elastic_net import ElasticNet
from regbench.penalties.group_lasso import GroupLasso
from regbench.penalties.mcp import Mcp
from regbench.plugins import Plugin
from regbench.training.checks import make_sample
from regbench.training.training_set import TrainingSet

FOLDS = 10
SNR = 3


@dataclass(frozen=True)
class Shape:
    name: str
    n: int
    p: int
    structure: str = "ar"  # or "equal"
    correlation: float = 0.9
    density: float = 1.0
    grid_end: float = 1e-3  # as a share of λmax
    l1_ratio: float = 1.0
    classes: int = 0
    n_true: int = 20
    weighted: bool = False
    standardize: bool = False
    order: str = "C"
    target: float = 2
    loss: str = "auto"
    penalty: str = "elastic-net"

    def __str__(self) -> str:
        columns = f"{self.structure} {self.correlation:g}" if self.structure else "real"
        traits = [
            f"{self.n:,} × {self.p:,}",
            columns if self.density == 1 else f"{self.density:.1%} filled",
            *([f"{self.classes} classes"] if self.classes else []),
            *([f"a = {self.l1_ratio:g}"] if self.l1_ratio < 1 else []),
            *(trait for trait in ("weighted", "standardize") if getattr(self, trait)),
            *(["F order"] if self.order == "F" else []),
        ]
        return ", ".join(traits)

    def draw(self, seed: int) -> Contest:
        rng = np.random.default_rng(seed)
        X = self._features(rng)
        coef = np.zeros((self.p, self.classes if self.classes > 2 else 1))
        true = rng.choice(self.p, min(self.n_true, self.p), replace=False)
        if self.penalty == "group-lasso":  # whole groups matter
            starts = GROUP_SIZE * rng.choice(self.p // GROUP_SIZE, self.n_true // GROUP_SIZE, False)
            true = np.add.outer(starts, np.arange(GROUP_SIZE)).ravel()
        coef[true] = rng.choice([-1.0, 1.0], (len(true), coef.shape[1]))
        signal = X @ coef
        signal *= np.sqrt(SNR) / signal.std()
        if self.loss != "auto":
            scores = signal[:, 0] * np.sqrt(families.score_variance(self.loss, 1) / SNR)
            y = families.draw(self.loss, scores + families.intercept(self.loss, 1), 1, rng)
        elif self.classes > 2:
            y = (signal * np.pi / np.sqrt(6) + rng.gumbel(size=signal.shape)).argmax(axis=1)
        elif self.classes:
            y = signal[:, 0] * np.pi / np.sqrt(3) + rng.logistic(size=self.n) > 0
        else:
            y = signal[:, 0] + rng.standard_normal(self.n)
        weights = rng.uniform(0.2, 2, self.n) if self.weighted else np.ones(self.n)
        return contest_for(self, X, y.astype(float), weights, rng)

    def _features(self, rng: np.random.Generator) -> Matrix:
        if self.density < 1:
            size, values = (self.n, self.p), rng.standard_normal
            return sparse.random_array(
                size, density=self.density, format="csc", rng=rng, data_sampler=values
            )
        X = rng.standard_normal((self.n, self.p))
        equal = Blocks(self.correlation, self.p)
        (equal if self.structure == "equal" else Autoregressive(self.correlation)).correlate(X, rng)
        return np.asfortranarray(X) if self.order == "F" else X


def contest_for(
    shape: Shape, X: Matrix, y: Floats, weights: Floats, rng: np.random.Generator
) -> Contest:
    if (
        not shape.classes and shape.loss == "auto"
    ):  # glmnet's elastic net is ours only for a target of unit variance
        y = y / np.sqrt(np.cov(y, aweights=weights, ddof=0))
    folds = rng.permutation(len(y)) % FOLDS
    grid = log_grid(1e3, 1e-3)
    contest = Contest(
        X,
        y,
        weights,
        folds,
        grid,
        shape.l1_ratio,
        shape.classes,
        shape.standardize,
        shape.loss,
        shape.penalty,
    )
    if not shape.l1_ratio:
        return contest
    gradients = whole(contest).problem.at_null.gradients
    top = penalty_of(contest).lambda_max(gradients[0]).max()
    return replace(contest, lambdas=log_grid(top, top * shape.grid_end))


def whole(contest: Contest) -> TrainingSet:
    plugin = (
        None if contest.loss == "auto" else Plugin("loss", contest.loss, BUILT_IN[contest.loss])
    )
    loss = chosen_loss(plugin, [str(label) for label in range(contest.classes)])
    sample = make_sample(contest.X, contest.y, contest.weights, loss, (), contest.standardize)
    return TrainingSet.of(sample, sample.rows)


def penalty_of(contest: Contest) -> Penalty:
    ones = np.ones(contest.X.shape[1])
    if contest.penalty == "elastic-net":
        return ElasticNet(contest.l1_ratio, 1 - contest.l1_ratio, factors=ones)
    return Mcp(factors=ones) if contest.penalty == "mcp" else GroupLasso.of(contest.groups, ones)


_COLLINEAR = Shape("collinear", 2000, 500, "equal", 0.95, target=20)
_TALL = Shape("tall", 50_000, 200, target=15)
_WIDE = Shape("wide", 200, 5000, "equal", 0.5, grid_end=1e-2, target=3)
_MODELS = {
    **{loss: {"loss": loss} for loss in ("poisson", "gamma", "cox")},
    "group-lasso": {"penalty": "group-lasso"},
    "mcp": {"penalty": "mcp", "standardize": True},  # as grpreg always does
}
TARGETS = (
    Shape("small", 200, 50, target=5),
    _TALL,
    _COLLINEAR,
    replace(_COLLINEAR, name="elastic-net", l1_ratio=0.5),
    replace(_COLLINEAR, name="ridge", l1_ratio=0, target=10),
    _WIDE,
    Shape("sparse-matrix", 5000, 20_000, density=0.002, grid_end=5e-2, n_true=200, target=3),
    Shape("logistic", 5000, 200, classes=2, target=4),
    Shape("softmax", 2000, 100, classes=5),
    *(
        replace(shape, name=f"{name}-{shape.name}", target=target, **model)
        for name, model in _MODELS.items()
        for shape, target in ((_TALL, 2), (_COLLINEAR, 5), (_WIDE, 2))
    ),
)


def random_shape(seed: int) -> Shape:
    """Anything of up to two million cells, or 200,000 entries if it is sparse."""
    rng = np.random.default_rng([seed, 7])
    classes = int(rng.choice([0, 0, 0, 2, 2, 3]))
    density = float(rng.choice([1, 1, 1, 1, 0.05, 0.005]))
    while True:
        n, p = (int(np.exp(rng.uniform(np.log(low), np.log(20_000)))) for low in (100, 10))
        cells = n * p * density * max(classes, 1)
        if cells <= (2e6 if density == 1 else 2e5) and min(n, p) * density >= 3:
            break
    return Shape(
        f"random {seed}",
        n,
        p,
        structure=str(rng.choice(["ar", "equal"])),
        correlation=float(rng.choice([0, 0.5, 0.9, 0.99])),
        density=density,
        grid_end=1e-2 if p > n else 1e-3,
        l1_ratio=float(rng.choice([1, 1, 1, 0.5, 0.5, 0.1, 0])),
        classes=classes,
        weighted=bool(rng.random() < 0.3),
        standardize=bool(rng.random() < 0.5),
        order=str(rng.choice(["C", "F"])) if density == 1 else "C",
    )
