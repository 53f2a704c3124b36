"""The scikit-learn face of the penalized model."""

from regbench.estimators.classifier import PenalizedClassifier
from regbench.estimators.cox import PenalizedCox
from regbench.estimators.regressor import PenalizedRegressor

__all__ = ["PenalizedClassifier", "PenalizedCox", "PenalizedRegressor"]
