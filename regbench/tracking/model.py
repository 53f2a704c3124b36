"""What a run keeps of its data and model, and the model as MLflow loads and serves it."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Run
lazy import pandas as pd
lazy from mlflow.models import Model, ModelSignature
lazy from mlflow.pyfunc import save_model
lazy from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec
lazy from mlflow.types.schema import AnyType

from regbench import __version__
from regbench.errors import InputError
from regbench.prediction.predictor import Predictor
from regbench.report.predictions import prediction_columns, survival_columns
from regbench.report.runs import is_penalized
from regbench.result import Result
from regbench.tracking import names
lazy from regbench.prediction.new_rows import NewRows, overshoot_notes, rows_from_frame
lazy from regbench.tracking.store import Store

MODEL_FILE = "model.json"
MODEL_NAME = "model"
NOT_CONVERGED = "This model did not converge: it is not the fit that its settings describe."
_DIGEST_LENGTH = 32  # MLflow allows 36


def model_json(result: Result) -> str:
    return Predictor.of(result).to_json()


def read_predictor(store: Store, run: Run) -> Predictor:
    if not is_penalized(params := run.data.params):
        raise InputError(
            f"Run {run.info.run_id[:8]} is of model={params['model']}, which is scored but not "
            "stored. Give run=ID of a penalized model; `regbench compare` lists them."
        )
    return Predictor.from_json(store.read_artifact(run, MODEL_FILE))


def dataset_input(result: Result, name: str) -> DatasetInput:
    """Fixed data's name, digest and size. None of its rows are stored."""
    path = getattr(result.job.dataset, "path", None)
    dataset = Dataset(
        name=Path(path).name if path else name,
        digest=str(result.schema.digest)[:_DIGEST_LENGTH],
        source_type="local" if path else "code",
        source=json.dumps({"uri": path} if path else {"tags": {"dataset": name}}),
        profile=json.dumps({"num_rows": result.schema.n_samples}),
    )
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def find_fit(store: Store, run_id: str) -> Run:
    """The finished fit whose id starts so, in any experiment."""
    found: list[Run] = []
    if run_id.isascii() and run_id.isalnum():  # nothing else is an id, or safe in a filter
        experiments = [experiment.experiment_id for experiment in store.client.search_experiments()]
        query = f"attributes.status = 'FINISHED' AND attributes.run_id LIKE '{run_id.lower()}%'"
        found = store.client.search_runs(experiments, f"{names.FITS} AND {query}", max_results=2)
    if len(found) > 1:
        raise InputError(f"Several runs have an id that starts {run_id!r}. Give more of it.")
    if not found:
        raise InputError(
            f"No finished fit has the id {run_id!r}. `regbench compare` and `regbench ui` list "
            "them; a summary run holds no model."
        )
    return found[0]


def log_model(client: MlflowClient, run_id: str) -> None:
    """Log the run's model.json as an MLflow model, unless it has one. No pickle is written."""
    run = client.get_run(run_id)
    if run.outputs and run.outputs.model_outputs:
        return

    with TemporaryDirectory() as folder, warnings.catch_warnings():
        # An example would put the user's rows into the store.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        data = client.download_artifacts(run_id, MODEL_FILE, folder)
        signature = _signature(Predictor.from_json(Path(data).read_bytes()))
        logged = client.create_logged_model(run.info.experiment_id, MODEL_NAME, run_id)
        saved = str(Path(folder, MODEL_NAME))
        save_model(
            saved,
            loader_module=__name__,
            data_path=data,
            mlflow_model=Model(logged.artifact_location, run_id, model_id=logged.model_id),
            signature=signature,
            pip_requirements=[f"regbench>={__version__}"],
        )
        client.log_model_artifacts(logged.model_id, saved)
    client.finalize_logged_model(logged.model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])


def _signature(predictor: Predictor) -> ModelSignature:
    if predictor.is_sparse:
        inputs = Schema([TensorSpec(np.dtype(float), (-1, len(predictor.columns)))])
    else:
        # A stricter type would refuse raw tables: MLflow takes no integers for a double, and
        # pandas gives text for a number column with one "?" in it. The encoding checks each cell.
        encoding = predictor.encoding
        columns: list[ColSpec | TensorSpec] = []
        named = filter(None, (predictor.target_columns.exposure, predictor.target_columns.offset))
        for name in (*(source.name for source in encoding.inputs), *named):
            spellings = dict.fromkeys([name, encoding.untidy_names.get(name, name)])
            columns += [ColSpec(AnyType(), one, required=len(spellings) == 1) for one in spellings]
        inputs = Schema(columns)
    if predictor.model.hazard:
        times = ParamSchema([ParamSpec("times", "double", default=[], shape=(-1,))])
        return ModelSignature(inputs, Schema([ColSpec("double")]), times)
    if predictor.classes is None:
        return ModelSignature(inputs, Schema([ColSpec("double")]))
    params = ParamSchema([ParamSpec("probabilities", "boolean", default=False)])
    return ModelSignature(inputs, Schema([ColSpec("string")]), params)


class _Pyfunc:
    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    def predict(self, rows: Any, params: Mapping[str, Any] | None = None) -> Any:
        predictor = self._predictor
        is_frame = isinstance(rows, pd.DataFrame)
        is_table = is_frame and not predictor.is_sparse
        new = rows_from_frame(predictor, rows) if is_table else NewRows(rows, np.arange(0))
        means, notes = new.means(predictor), [NOT_CONVERGED] * (not predictor.converged) + new.notes
        for note in notes + overshoot_notes(predictor, means, 1 + np.arange(len(means))):
            warnings.warn(note, stacklevel=2)
        index = rows.index if is_frame else None
        if params and len(times := params.get("times", ())):
            return pd.DataFrame(survival_columns(predictor, means, times), index)
        if params and params.get("probabilities"):
            return pd.DataFrame(means, index, predictor.classes)
        return prediction_columns(means, predictor.classes)["prediction"]


def _load_pyfunc(path: str) -> _Pyfunc:
    """MLflow's entry point. Stored models name this module, so it must stay where it is."""
    return _Pyfunc(Predictor.from_json(Path(path).read_bytes()))
