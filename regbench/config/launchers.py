"""Hydra's launchers, such as joblib or submitit, as a way to call a function on jobs elsewhere."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from functools import partial

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from regbench.config.job_config import build_job
from regbench.config.plan import Plan
from regbench.job import Job


def uses_launcher(plan: Plan) -> bool:
    return bool(plan.hydra_config.hydra.runtime.choices["hydra/launcher"] != "basic")


class Launcher[Returned]:
    """The plan's launcher, set to call `function`, which is pickled."""

    def __init__(self, plan: Plan, function: Callable[[Job], Returned]) -> None:
        config = plan.hydra_config
        self.batch_size: int | None = config.hydra.sweeper.max_batch_size
        self._launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(plan.composer.loader, Callbacks(config)),
            task_function=partial(_call_on_job, function),
            config=config,
        )

    def launch(self, configs: Sequence[str], first: int) -> list[Returned]:
        """Run one batch of jobs, each given as JSON and numbered from `first`."""
        # A launcher carries nothing but overrides, so each job's whole config travels as one.
        batch = [[f"+job='{urlsafe_b64encode(config.encode()).decode()}'"] for config in configs]
        return [each.return_value for each in self._launcher.launch(batch, initial_job_idx=first)]


def _call_on_job[Returned](function: Callable[[Job], Returned], config: DictConfig) -> Returned:
    return function(build_job(json.loads(urlsafe_b64decode(config.job))).job)
