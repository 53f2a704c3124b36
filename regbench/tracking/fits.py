"""What the run of one job logs."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE

from regbench.report.coefficients import coefficients_csv
from regbench.report.palette import PENALTY_COLOURS
from regbench.result import Result
from regbench.schema import Encoding
from regbench.tracking import names
from regbench.tracking.artifacts import COEFFICIENTS_FILE, result_files
from regbench.tracking.curves import history_curves, path_curves
from regbench.tracking.model import MODEL_FILE, dataset_input, model_json
from regbench.tracking.record import RunRecord, description

# Each point of a curve is a row in the store, which a server takes long to write and the UI to
# draw. The artifacts keep every point.
POINTS_IN_A_SINGLE_RUN = 200
POINTS_IN_A_SWEEP = 25
_LONGEST_TAG = 4000


@dataclass(frozen=True)
class Provenance:
    """Where a run comes from."""

    name: str
    params: Mapping[str, str]
    config_yaml: str
    fingerprint: str
    code: str
    sweep: str | None = None
    generator: str | None = None


def fit_record(
    provenance: Provenance,
    result: Result,
    seconds: float,
    figures: Mapping[str, bytes] | None = None,
) -> RunRecord:
    schema = result.schema
    tags = {
        names.SOLVER: result.solver,
        names.CONVERGED: str(result.converged).lower(),
        names.TUNED: str(result.tuned).lower(),
        names.SYNTHETIC: str(schema.truth is not None).lower(),
        names.DATA: schema.digest,
        names.CONTENT: schema.content,
        names.SCORED: result.scored,
        names.COLUMNS: _columns(schema.encoding) if schema.encoding else None,
        names.TEST: schema.test_targets,
        names.EFFECTS: str(len(result.effects) or ""),
        names.GENERATOR: provenance.generator,
        names.NOTES: "\n".join((*result.cautions, *result.notes, *schema.notes)),
        names.CAUTIONS: "\n".join(result.cautions),
        MLFLOW_RUN_NOTE: description([*result.cautions, *result.notes]),
    }
    files = {
        **result_files(result),
        **{f"figures/{name}": image for name, image in (figures or {}).items()},
    }
    if result.model:
        files[COEFFICIENTS_FILE] = coefficients_csv(result).encode()
        files[MODEL_FILE] = model_json(result).encode()
    return replace(
        _record(provenance, tags, files),
        metrics=result.metrics,
        curves=_curves(result, POINTS_IN_A_SWEEP if provenance.sweep else POINTS_IN_A_SINGLE_RUN),
        inputs=[dataset_input(result, provenance.params["dataset"])] if schema.digest else [],
        seconds=seconds,
    )


def failure_record(provenance: Provenance, cause: str, traceback: str) -> RunRecord:
    files = {"error.txt": (traceback or cause).encode()}
    return replace(_record(provenance, {names.ERROR: cause}, files), status="FAILED")


def _record(
    provenance: Provenance, tags: Mapping[str, str | None], files: dict[str, bytes]
) -> RunRecord:
    tags = {
        names.KIND: "fit",
        names.FINGERPRINT: provenance.fingerprint,
        names.CODE: provenance.code,
        names.SWEEP: provenance.sweep,
        "mlflow.runColor": _colour(provenance.params),
        **tags,
    }
    return RunRecord(
        name=provenance.name,
        params=provenance.params,
        tags={key: value for key, value in tags.items() if value},
        artifacts={"config.yaml": provenance.config_yaml.encode(), **files},
    )


def _columns(encoding: Encoding) -> str:
    """Of very many, only the count and a digest."""
    text = json.dumps(sorted(one.name for one in encoding.inputs))
    if len(text) <= _LONGEST_TAG:
        return text
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    return json.dumps([f"{len(encoding.inputs)} columns ({digest})"])


def _curves(result: Result, points: int) -> dict[str, dict[int, float]]:
    curves = path_curves(result.path, points) if result.path else {}
    if history := result.history:
        columns = {"objective": history.objective, "train_loss": history.train_loss}
        curves |= history_curves(history.epochs, points, **columns)
    return curves


def _colour(params: Mapping[str, str]) -> str | None:
    """Its penalty's. A run with a chosen solver keeps a colour of MLflow's choosing, since it is
    most likely set against other solvers of the same penalty."""
    return PENALTY_COLOURS.get(params["penalty"]) if params.get("solver") == "auto" else None
