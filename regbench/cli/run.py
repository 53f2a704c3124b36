"""The main command: one job, or a sweep. Each step imports only what it needs, to start quickly."""

from regbench.config.arguments import parse_arguments
lazy from regbench.cli.help import help_text
lazy from regbench.cli.output import browse_hint, print_single_run, terminal_listener
lazy from regbench.config.plan import Plan, make_plan
lazy from regbench.execution.interrupts import interruptibly
lazy from regbench.execution.multirun import Sweep
lazy from regbench.execution.single import run_single
lazy from regbench.report.console import say, warn
lazy from regbench.report.progress import progress_display
lazy from regbench.report.text import counted

SOME_FAILED = 1


def main(args: list[str]) -> int:
    arguments = parse_arguments(args)
    if arguments.help:
        print(help_text(arguments.folders))
        return 0

    with progress_display() as progress:
        plan = make_plan(arguments, progress)
    if arguments.show_config:
        print("---\n".join(planned.config_yaml() for planned in plan.jobs), end="")
        return 0
    plan.settings.tracking.require_reachable()  # before the slow imports, and any work
    return _run_sweep(plan) if plan.is_sweep else _run_single(plan)


def _run_single(plan: Plan) -> int:
    result, run_id = run_single(plan, terminal_listener(plan), interruptibly)
    print_single_run(plan, run_id, result)
    return 0


def _run_sweep(plan: Plan) -> int:
    sweep = Sweep(plan, terminal_listener(plan))
    try:
        sweep.run()
        if sweep.tally.finished and plan.settings.output == "table":
            say(browse_hint(plan))
    except KeyboardInterrupt:
        done = f"{len(sweep.tally.finished):,} of {counted(len(plan.jobs), 'job')}"
        warn(f"Stopped with {done} finished and kept. The same command does the rest.")
        raise
    finally:
        for line in sweep.tally.problems():
            warn(line)
    return SOME_FAILED if sweep.tally.failed else 0
