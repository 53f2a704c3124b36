"""Writes the answers of statsmodels and skglm for test_peers.py. Run make.R first."""

from pathlib import Path

import numpy as np
import pandas as pd
import skglm
import statsmodels.api as sm
from skglm import datafits, penalties, solvers

HERE = Path(__file__).parent
table = pd.read_csv(HERE / "table.csv")
X = table.iloc[:, :6].to_numpy()
sds = X.std(axis=0)
Z = np.asfortranarray((X - X.mean(axis=0)) / sds)


def by_statsmodels(loss, family):
    own = {"offset": table.offset, "var_weights": table.w}
    return sm.GLM(table[loss], sm.add_constant(X), family, **own).fit(tol=1e-14).params[1:]


def by_skglm(loss, penalty):
    datafit = {"squared": datafits.Quadratic, "poisson": datafits.Poisson}[loss]()
    solver = (solvers.AndersonCD if loss == "squared" else solvers.ProxNewton)(
        tol=1e-10, max_iter=200
    )
    model = skglm.GeneralizedLinearEstimator(datafit, penalty, solver)
    return model.fit(Z, table[loss].to_numpy(float)).coef_ / sds


log = sm.families.links.Log()
groups = skglm.GroupLasso([1, 2, 3], alpha=0.05, weights=np.sqrt([1, 2, 3]), tol=1e-13)
answers = {
    "poisson/none": by_statsmodels("poisson", sm.families.Poisson()),
    "gamma/none": by_statsmodels("gamma", sm.families.Gamma(log)),
    "tweedie/none": by_statsmodels("tweedie", sm.families.Tweedie(log, 1.3)),
    "logistic/none": by_statsmodels("logistic", sm.families.Binomial()),
    "squared/mcp": by_skglm("squared", penalties.MCPenalty(0.15, 3.0)),
    "squared/scad": by_skglm("squared", penalties.SCAD(0.15, 3.7)),
    "poisson/mcp": by_skglm("poisson", penalties.MCPenalty(0.15, 3.0)),
    "squared/group-lasso": groups.fit(Z, table.squared).coef_ / sds,
}
lines = [" ".join([name, *(f"{one:.10g}" for one in values)]) for name, values in answers.items()]
versions = f"# statsmodels {sm.__version__}, skglm {skglm.__version__}"
(HERE / "from_python.txt").write_text("\n".join([versions, *lines, ""]))
