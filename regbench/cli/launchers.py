"""Jobs through one of Hydra's launchers, such as joblib or submitit.

The launcher only computes. Outcomes come back through it, and this process writes them.
"""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from regbench.cli.job_config import build_job
from regbench.cli.plan import Plan
from regbench.sweep.task import Failure, Outcome, Outcomes, Task, attempt, use_one_blas_thread


def uses_launcher(plan: Plan) -> bool:
    return bool(plan.hydra_config.hydra.runtime.choices["hydra/launcher"] != "basic")


def through_launcher(plan: Plan, tasks: Sequence[Task]) -> Outcomes:
    config = plan.hydra_config
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=HydraContext(plan.composer.loader, Callbacks(config)),
        task_function=_attempt_there,
        config=config,
    )
    # A launcher carries nothing but overrides, so each job's whole config travels as one.
    overrides = [[f"+job='{urlsafe_b64encode(task.config.encode()).decode()}'"] for task in tasks]
    size = config.hydra.sweeper.max_batch_size or len(tasks)
    for first in range(0, len(tasks), size):
        batch = overrides[first : first + size]
        try:
            returns = launcher.launch(batch, initial_job_idx=first)
            outcomes = [each.return_value for each in returns]
        except Exception as error:  # a launcher that loses one job returns none of its batch
            cause = str(error).strip().partition("\n")[0]
            outcomes = [Failure(f"The launcher failed: {cause}", str(error))] * len(batch)
        yield from enumerate(outcomes, first)


def _attempt_there(config: DictConfig) -> Outcome:
    planned = build_job(json.loads(urlsafe_b64decode(config.job)))
    with use_one_blas_thread():
        return attempt(planned.job, None, threads=1)
