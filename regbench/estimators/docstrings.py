"""The parameters and attributes that the estimators share, written once for `help()`."""

from inspect import cleandoc

_PARAMETERS = """Parameters
----------
penalty : str, default "elastic-net"
    Or "ridge" ("l2"), "lasso" ("l1"), "none", "relaxed-lasso", "adaptive-lasso", "group-lasso",
    "mcp" or "scad".
lam : "auto", float or list of float, default "auto"
    The penalty's strength, λ. A list is tuned over, and "auto" tunes over a grid from λmax down.
mix : "auto", float or list of float, default "auto"
    The elastic net's L1 share for a target of unit variance, from 0 to 1: glmnet's `alpha`.
    "auto" tunes over 0.1, 0.5 and 0.9.
l1_ratio : "auto", float or list of float, default "auto"
    In place of `mix`: scikit-learn's share, whose effect depends on the units of y.
relax : "auto", float or list of float, default "auto"
    The lasso's share in the relaxed lasso, from 0 to 1.
penalty_factors : array-like of shape (n_features,), or dict or Series by name, optional
    Multipliers of each feature's penalty, 1 unless given. At 0 a feature is unpenalized.
feature_groups : array-like of shape (n_features,), or lists of columns, optional
    For the group lasso: a label for each column, or each group's columns by name or position, in a
    list or a dict. A text column's levels, and a column and its curve, are one group already.
gamma : float, optional
    Of MCP (3 by default) and SCAD (3.7). The penalty is flat past `gamma` × λ.
lower, upper : float, array-like of shape (n_features,), or dict or Series by name, optional
    Bounds on the coefficients, in the data's units.
features : {"linear", "curves", "interactions"}, default "linear"
    The columns as they stand, a curve for each, or curves and products of the strongest. They are
    learnt anew in each fold.
missing_flags : bool, optional
    Whether to add a 0/1 feature for each column with gaps. By default, all but "linear" do.
standardize : bool, default True
    Whether to scale the columns inside each fold. Coefficients keep the data's units.
cv : int, splitter or list of splits, default 5
    A number gives shuffled folds, stratified by class or event, with copies of a row together.
metric : str, default "auto"
    What is tuned: the loss's own or, for numbers, "mae"; for classes, "brier", "auc", "pr-auc" or
    "accuracy"; for times, "c-index".
rule : {"min", "1se"}, default "min"
    The λ of least cross-validated loss, or the largest within one standard error of that.
solver : str, default "auto"
    Or "active-set", "cd", "tridiagonal", "svd", "cholesky", "gd", "sgd" or "sklearn".
tol : float, default 1e-6
    The duality gap or KKT residual, relative to the intercept-only fit, that counts as converged.
lr : float, optional
    The step size of "gd" and "sgd". By default it follows from the data's curvature.
epochs : int, optional
    The most epochs of "gd" and "sgd".
n_jobs : int, default 1
    Threads over folds; -1 for all cores. The result does not depend on it.
random_state : int, RandomState or None, default 0
    Shuffles the folds."""

_ATTRIBUTES = """Attributes
----------
coef_, intercept_ : ndarray
    The fit to all rows, in the data's units, shaped as in scikit-learn's linear models.
coef_names_ : ndarray of str
    A name for each coefficient. Text has one for each level, and `features` adds more.
effects_ : tuple of regbench.features.effects.Effect, or None
    With `features`, text or dates: each column's and pair's effect, most important first.
importances_ : ndarray of shape (n_features_in_,), or None
    Likewise, for each column of X with its share of its pairs. Name it as `importance_getter`.
lambda_, mix_, l1_ratio_, relax_ : float
    What was chosen.
gap_ : float
    The worst certificate of all the fits.
lambdas_ : ndarray of shape (n_lambdas,)
    The grid at the chosen `l1_ratio_`, largest first.
coef_path_, intercept_path_ : ndarray
    The fits to all rows along `lambdas_`, which is their first axis.
cv_loss_path_ : ndarray of shape (n_lambdas,) or None
    The cross-validated `metric` along it, or 1 less it if higher is better.
    None if nothing was tuned.
solver_ : str
    The solver that ran.
history_ : regbench.result.History or None
    The progress of "cd", "gd" or "sgd", by epoch.
n_features_in_ : int
feature_names_in_ : ndarray of str
    Only if X had names."""


def documented[Class: type](kind: Class) -> Class:
    """Put the shared sections where the class's docstring names them in braces."""
    text = cleandoc(kind.__doc__ or "").replace("{parameters}", _PARAMETERS)
    kind.__doc__ = text.replace("{attributes}", _ATTRIBUTES)
    return kind
