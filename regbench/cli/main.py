"""The entry point, which picks the command. Heavy imports wait until a command needs them."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from regbench.config.words import SUBCOMMANDS
from regbench.errors import InputError
from regbench.report.text import printable
from regbench.tracking.address import without_credentials
lazy from regbench.cli import run

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. With no `argv`, it also manages the exit."""
    if argv is not None:
        return _run_command(list(argv))
    # Imports make millions of objects that stay. Searching them for garbage is wasted time,
    # and on the way out would take a sixth of a short command.
    gc.set_threshold(100_000, 50)
    status = None

    @atexit.register  # first, so that it runs once the store is closed
    def leave() -> None:
        gc.freeze()
        if status == INTERRUPTED:  # or BLAS would wait for the threads that were abandoned
            os._exit(status)

    status = _run_command(sys.argv[1:])
    return status


def _run_command(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # not every terminal can show λ and ±
            stream.reconfigure(errors="backslashreplace")
    try:
        if words and words[0] in SUBCOMMANDS:
            import_module(f"regbench.cli.{words[0]}").main(words[1:])
            return 0

        return run.main(words)
    except InputError as error:
        lines = without_credentials(f"regbench: {error}").split("\n")
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("regbench: interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
