"""The figures that a single run logs."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from regbench.report.coefficients import output_classes
from regbench.report.figures import fits
from regbench.report.figures.canvas import figure_style, image_bytes, single_axes
from regbench.report.figures.held_out import draw_held_out
from regbench.report.palette import PALETTE
from regbench.report.text import LOSS_NAMES, method_in_words
from regbench.result import Result


def run_figures(result: Result) -> dict[str, bytes]:
    """PNG files by name: those of the figures that this run has something to show in."""
    with figure_style():
        return {f"{name}.png": image_bytes(axes, "png") for name, axes in _drawn(result)}


def _drawn(result: Result) -> Iterator[tuple[str, Axes]]:
    metrics, path = result.metrics, result.path
    suffix = f": {method_in_words((result.job.model or result.job.penalty).name)}"
    suffix += "" if result.converged else " (NOT CONVERGED)"
    if result.diagnostics:
        yield "held_out", draw_held_out(result, "Held-out predictions" + suffix)
    if not (result.model and path):
        return
    if fits.has_curve(path):
        axes = single_axes("Cross-validation" + suffix)
        marks = {f"λ {rule}": metrics.get(f"lambda_{rule}", 0) for rule in ("min", "1se")}
        fits.draw_cv_curve(axes, path, marks, LOSS_NAMES[result.metric])
        yield "cv_curve", axes

        axes = single_axes("Coefficient path" + suffix)
        fits.draw_coefficient_path(axes, path, metrics["lambda"], output_classes(result) or ())
        yield "coefficient_path", axes
    if "true" in result.coefficient_details:
        axes = single_axes("Estimated against true" + suffix)
        fits.draw_against_truth(axes, result.model.coef, result.coefficient_details["true"])
        yield "estimated_vs_true", axes
    if result.history is not None:
        axes = single_axes("Convergence" + suffix)
        fits.draw_convergence(axes, [(str(result.solver), result.history, PALETTE[0])])
        yield "convergence", axes
