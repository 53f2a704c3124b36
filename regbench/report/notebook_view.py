"""A result's summary as a fragment of HTML, in the notebook's own style."""

import numpy as np

from regbench.evaluation.rare import LARGEST_SHOWN
from regbench.report.columns import numbers
from regbench.report.effects import EffectScale
from regbench.report.facts import fit_facts
from regbench.report.page import rendered
from regbench.report.shown_fit import ShownFit
from regbench.report.text import method_in_words
from regbench.result import Result


def notebook_view(result: Result) -> str:
    effects = result.effects[:LARGEST_SHOWN]
    sizes = np.array([effect.importance for effect in effects])
    bars = np.round(100 * sizes / sizes.max(initial=0))
    return rendered(
        "notebook.html",
        title=f"{method_in_words(result.job.method_words)} for {result.schema.target_name}",
        facts={name: fact.plain for name, fact in fit_facts(ShownFit.of_result(result)).items()},
        warnings=(*result.cautions, *result.notes),
        notes=result.schema.notes,
        effects=list(zip(effects, numbers(sizes.tolist(), 3), bars, strict=True)),
        meaning=EffectScale.of_result(result).meaning,
    )
