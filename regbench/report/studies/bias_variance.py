"""Squared bias, variance and noise along λ, and the fitted curves behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from regbench.arrays import Floats
from regbench.data.dataset import Dataset
from regbench.data.polynomial import Polynomial
from regbench.errors import InputError
from regbench.job import Job
from regbench.report.entries import Entry
from regbench.report.figures import canvas
from regbench.report.figures.legends import legend_below
from regbench.report.palette import FAINT, INK, MUTED, PALETTE, colours
from regbench.report.runs import FinishedRun
from regbench.report.studies import evidence
from regbench.report.studies.base import Finding
from regbench.report.studies.decomposition import Decomposition, decompose
from regbench.report.text import method_in_words, number

DRAWS_PICTURED = 20  # more shows the variance better, but hides the true curve


@dataclass(frozen=True)
class _Method:
    entry: Entry
    lambdas: Floats
    parts: Decomposition
    train_loss: Floats
    cv_loss: Floats


@dataclass(frozen=True)
class BiasVariance:
    """Each seed is a draw of one population, and each run's path gives its fits along λ."""

    title: str
    test_rows: int = 10_000

    needs_true_model = True

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        entries = evidence.entries_of(runs, evidence.method_names(runs, varied="lambda"))
        evidence.require_distinct_seeds(entries, "seed")
        population = jobs[0].dataset
        if not hasattr(population, "n_samples"):
            raise InputError("This study draws fresh rows, so its dataset needs dataset.n_samples.")
        fresh = replace(population, n_samples=self.test_rows)  # type: ignore[type-var]
        test = fresh.load(seed=max(run.seed for run in runs) + 1)
        methods = [_measured(entry, test) for entry in entries]
        along_lambda = [method for method in methods if len(method.lambdas) > 1]
        if not along_lambda:
            raise InputError("This study follows λ. Give a list, as in 'lambda=[0.01,0.1,1]'.")

        with canvas.figure_style():
            pictured = methods if isinstance(population, Polynomial) else []
            axes = canvas.panels(2 * len(along_lambda) + len(pictured), 2, size=(5.25, 3.9))
            panels = iter(axes)
            for method in along_lambda:
                _draw_parts(next(panels), method)
                _draw_errors(next(panels), method)
            colour = colours([entry.label for entry in entries])
            for method in pictured:
                assert isinstance(population, Polynomial)
                _draw_fits(next(panels), method.entry, population, colour[method.entry.label])
            figure = canvas.image_bytes(axes[0], "png")
        sentences = [sentence for method in methods for sentence in _sentences(method)]
        return Finding(self.title, (*sentences, *evidence.unconverged(runs)), figure)


def _measured(entry: Entry, test: Dataset) -> _Method:
    paths = [run.path() for run in entry.runs]
    if not all(np.array_equal(path.lambdas, paths[0].lambdas) for path in paths):
        raise InputError("All draws need the same λ. Give a list, as in 'lambda=[0.01,0.1,1]'.")
    coefs = np.array([evidence.dense_coefs(path, test.X.shape[1]) for path in paths])
    intercepts = np.array([path.intercepts[:, 0] for path in paths])
    return _Method(
        entry,
        paths[0].lambdas,
        decompose(coefs, intercepts, test),
        np.mean([path.train_loss for path in paths], axis=0),
        np.mean([path.cv_loss for path in paths], axis=0),
    )


def _sentences(method: _Method) -> Iterator[str]:
    parts, label, lambdas = method.parts, method.entry.label, method.lambdas

    def at(step: int) -> str:
        bias = max(parts.squared_bias[step], 0)
        return (
            f"test MSE {number(parts.test_error[step], 3)} ≈ bias² {number(bias, 2)} + variance "
            f"{number(parts.variance[step], 2)} + noise {number(parts.noise, 2)}, "
            f"with a training MSE of {number(method.train_loss[step], 2)}."
        )

    if len(lambdas) == 1:
        yield f"{method_in_words(label)}: {at(0)}"
        return
    best = int(np.argmin(parts.test_error))
    for step, name in {len(lambdas) - 1: "smallest", 0: "largest", best: "best"}.items():
        yield f"{label} at its {name} λ, {number(lambdas[step], 2)}: {at(step)}"


def _frame(axes: Axes, method: _Method, title: str, shown: list[tuple[Artist, str]]) -> None:
    errors = method.parts.test_error
    best = axes.axvline(method.lambdas[np.argmin(errors)], color=INK, lw=0.8, ls=":")
    canvas.set_title(axes, f"{method.entry.label}: {title}")
    # Variance can be enormous at a small λ. The error at the largest sets the scale instead.
    top = 1.5 * max(errors[0], 2 * errors.min())
    axes.set(xlabel="λ", ylabel="mean squared error", ylim=(0, top))
    canvas.log_scale(axes, "x")
    axes.set_xlim(method.lambdas[method.lambdas > 0].min(), method.lambdas.max())
    legend_below(axes, [*shown, (best, "best λ")])


def _draw_parts(axes: Axes, method: _Method) -> None:
    parts, lambdas = method.parts, method.lambdas
    layers = {
        "noise": np.full(len(lambdas), parts.noise),
        "bias²": parts.squared_bias.clip(min=0),
        "variance": parts.variance,
    }
    shades = (FAINT, PALETTE[1], PALETTE[0])
    areas = axes.stackplot(lambdas, *layers.values(), colors=shades, alpha=0.6, lw=0)
    (measured,) = axes.plot(lambdas, parts.test_error, "o", color=INK, ms=3.5)
    shown = [(measured, "measured on fresh rows"), *reversed([*zip(areas, layers, strict=True)])]
    _frame(axes, method, f"the parts of the error, over {len(method.entry.runs)} draws", shown)


def _draw_errors(axes: Axes, method: _Method) -> None:
    lines = {
        "cross-validated": (method.cv_loss, PALETTE[3]),
        "fresh rows": (method.parts.test_error, INK),
        "training": (method.train_loss, MUTED),
    }
    shown: list[tuple[Artist, str]] = [
        (axes.plot(method.lambdas, values, color=colour)[0], name)
        for name, (values, colour) in lines.items()
    ]
    _frame(axes, method, "training and held-out error", shown)


def _draw_fits(axes: Axes, entry: Entry, population: Polynomial, colour: str) -> None:
    x = np.linspace(-1, 1, 300)
    powers, first = population.powers(x), population.load(entry.runs[0].seed)
    assert first.schema.truth is not None
    fitted = [evidence.chosen_fit(run, population.degree) for run in entry.runs[:DRAWS_PICTURED]]
    curves = np.column_stack([powers @ coef + intercept for coef, intercept in fitted])
    true = powers @ first.schema.truth.coef[0]
    shown = [
        (axes.plot(x, curves, color=colour, lw=0.8, alpha=0.3)[0], "fits to other draws"),
        (axes.plot(x, curves[:, 0], color=colour, lw=2.2)[0], "fit to these points"),
        (axes.plot(x, true, "--", color=INK, lw=1.2)[0], "truth"),
    ]
    axes.plot(np.asarray(first.X)[:, 0], first.y, "o", color=INK, ms=4)
    margin = 0.4 * np.ptp(true) + 2 * population.noise_sd
    axes.set(xlabel="x", ylabel="y", xlim=(-1, 1), ylim=(true.min() - margin, true.max() + margin))
    name = method_in_words(entry.label)
    canvas.set_title(
        axes, f"{name}: degree {population.degree} through {population.n_samples} points"
    )
    legend_below(axes, shown)
