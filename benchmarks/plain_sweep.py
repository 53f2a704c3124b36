"""The sweep as one would write it without regbench: stock Hydra, scikit-learn and MLflow.

`benchmarks.sweep` times it. It does the same work: the same data, nested five-fold
cross-validation over 100 values of λ, a refit, and one `log_batch` a job.
"""

import time

import hydra
import numpy as np
from hydra.core.config_store import ConfigStore
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.sweep import DATA

ConfigStore.instance().store(name="config", node={"seed": 0})


@hydra.main(config_name="config", version_base="1.3")
def run_one(config):
    data = DATA.load(config.seed)
    folds = KFold(5, shuffle=True, random_state=config.seed)
    model = make_pipeline(StandardScaler(), ElasticNetCV(l1_ratio=1.0, cv=folds))
    losses = -cross_val_score(model, data.X, data.y, cv=folds, scoring="neg_mean_squared_error")
    lasso = model.fit(data.X, data.y)[-1]

    now = int(time.time() * 1000)
    scalars = {"cv_mse": losses.mean(), "n_nonzero": np.count_nonzero(lasso.coef_)}
    metrics = [Metric(key, float(value), now, 0) for key, value in scalars.items()]
    for key, curve in {"lambda": lasso.alphas_, "cv_loss": lasso.mse_path_.mean(axis=1)}.items():
        metrics += [Metric(f"path/{key}", y, now, 4 * i) for i, y in enumerate(curve[::4].tolist())]
    client = MlflowClient("sqlite:///mlflow.db")
    run_id = client.create_run("0").info.run_id
    client.log_batch(run_id, metrics, [Param("seed", str(config.seed))])
    client.set_terminated(run_id)


if __name__ == "__main__":
    run_one()
