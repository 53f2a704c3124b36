"""Usage: regbench ui [key=value ...]

Start a light MLflow UI on 127.0.0.1, and print a link to the dashboard. Ctrl-C stops it.

  port=N                    5000, or any free port if that is taken
  tracking.uri=URI          the store. For a server, the dashboard is put there, and links printed
  run=ID                    link to this run's summary, curves and coefficients instead
  tracking.experiment=NAME  the experiment
"""

import signal
from contextlib import suppress

from regbench.config.words import subcommand_values, tracking_from
from regbench.errors import InputError
from regbench.report.console import say, warn
from regbench.tracking.connection import connect
lazy from regbench.tracking.dashboard import server
lazy from regbench.tracking.model import find_fit


def main(args: list[str]) -> None:
    if {"-h", "--help"} & set(args):
        return say(__doc__.rstrip())
    words = subcommand_values(args, ["port", "run"])
    wanted = _port(words["port"]) if "port" in words else None
    store = connect(tracking_from(words), warn)

    run = find_fit(store, words["run"]) if "run" in words else None
    if store.is_server:
        links = [server.page_on_server(store, run)] if run else server.views_on_server(store, warn)
        return say("\n".join(links))
    page = f"regbench/runs/{run.info.run_id}" if run else ""
    with server.listening(wanted) as listener, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        warn(f"Starting the MLflow UI over {store.shown_uri}. Open the link; Ctrl-C stops it.")
        say(f"http://{server.HOST}:{listener.getsockname()[1]}/{page}")
        server.serve(store, listener, warn)
    return None


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise InputError(f"port must be a whole number up to 65535, not {text!r}.")
    return int(text)
