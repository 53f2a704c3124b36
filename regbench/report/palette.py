"""The colours of figures, and of runs in MLflow's UI."""

from collections.abc import Sequence

INK, MUTED, FAINT = "#1f2937", "#6b7280", "#cbd0d8"
# Far enough apart for the common kinds of colour blindness.
PALETTE = (
    *("#2563eb", "#e8710a", "#0d9488", "#c026d3", "#ca9a04"),
    *("#dc2626", "#38a8e8", "#7c5a3c", "#65a30d", "#4c1d95"),
)
# A penalty keeps its colour from figure to figure.
PENALTY_COLOURS = {
    "elastic-net": PALETTE[0],
    "lasso": PALETTE[1],
    "ridge": PALETTE[2],
    "relaxed-lasso": PALETTE[3],
    "adaptive-lasso": PALETTE[4],
    "none": MUTED,
}


def colours(labels: Sequence[str]) -> dict[str, str]:
    """A colour for each label, in turn, except that penalties have their own."""
    if all(label in PENALTY_COLOURS for label in labels):
        return {label: PENALTY_COLOURS[label] for label in labels}
    return {label: PALETTE[place % len(PALETTE)] for place, label in enumerate(labels)}
