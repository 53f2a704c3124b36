"""The figures of one fit: those that a single run logs, and that a run's page draws."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from regbench.report.effects import EffectScale
from regbench.report.figures import fits
from regbench.report.figures.canvas import SIZE, figure_style, image_bytes, single_axes
from regbench.report.figures.effects import draw_effects
from regbench.report.figures.held_out import draw_held_out
from regbench.report.palette import PALETTE
from regbench.report.shown_fit import ShownFit
from regbench.report.text import method_in_words
from regbench.result import Result


def run_figures(result: Result) -> dict[str, bytes]:
    """PNG files by name: those of the figures that this run has something to show in."""
    fit = ShownFit.of_result(result)
    with figure_style():
        drawn = dict(fit_figures(fit))
        if any(effect.axes for effect in fit.effects):
            drawn["effects"] = draw_effects(fit.effects, EffectScale.of_result(result))
        if result.diagnostics:
            drawn["held_out"] = draw_held_out(result, _title("Held-out predictions", fit))
        return {f"{name}.png": image_bytes(axes, "png") for name, axes in drawn.items()}


def fit_figures(fit: ShownFit, size: tuple[float, float] = SIZE) -> Iterator[tuple[str, Axes]]:
    """Those that need no held-out predictions, which are not stored."""
    metrics, path, stored = fit.metrics, fit.path, fit.coefficients
    if not (stored and path):
        return
    if fits.has_curve(path):
        axes = single_axes(_title("Cross-validation", fit), size)
        marks = {f"λ {rule}": metrics.get(f"lambda_{rule}", 0) for rule in ("min", "1se")}
        fits.draw_cv_curve(axes, path, marks, fit.metric.loss_label)
        yield "cv_curve", axes

        axes = single_axes(_title("Coefficient path", fit), size)
        classes = stored.classes if len(stored.classes) > 2 else ()
        fits.draw_coefficient_path(axes, path, metrics["lambda"], classes)
        yield "coefficient_path", axes
    if "true" in stored.columns:
        axes = single_axes(_title("Estimated against true", fit), size)
        fits.draw_against_truth(axes, stored.columns["coefficient"], stored.columns["true"])
        yield "estimated_vs_true", axes
    if fit.history is not None:
        axes = single_axes(_title("Convergence", fit), size)
        fits.draw_convergence(axes, [(str(fit.solver), fit.history, PALETTE[0])])
        yield "convergence", axes


def _title(subject: str, fit: ShownFit) -> str:
    return f"{subject}: {method_in_words(fit.method)}{'' if fit.converged else ' (NOT CONVERGED)'}"
