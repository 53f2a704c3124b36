"""Usage: regbench ui [key=value ...]

Start a light MLflow UI on 127.0.0.1, and print a link to the dashboard. Ctrl-C stops it.

  port=N                    5000, or any free port if that is taken
  tracking.uri=URI          the store; for a server, only the link is printed
  tracking.experiment=NAME  the experiment
"""

import signal
from contextlib import suppress

from regbench.config.words import subcommand_values, tracking_from
from regbench.errors import InputError
from regbench.report.console import say, warn
from regbench.tracking.connection import connect


def main(args: list[str]) -> None:
    if {"-h", "--help"} & set(args):
        return say(__doc__.rstrip())
    words = subcommand_values(args, ["port"])
    wanted = _port(words["port"]) if "port" in words else None
    store = connect(tracking_from(words), warn)

    from regbench.tracking import dashboard, server

    whole, *by_dataset = dashboard.recent_views(store.client, store.experiment_id)
    dashboard.install_dashboard(store.client, store.experiment_id, by_dataset)

    def print_links(base_url: str) -> None:
        say(whole.link(base_url, store.experiment_id))
        for view in by_dataset:
            say(f"Only {view.name}: {view.link(base_url, store.experiment_id)}")

    if store.is_server:
        return print_links(store.shown_uri)
    port = server.free_port(wanted)
    warn(f"Starting the MLflow UI over {store.shown_uri}. Open the link; Ctrl-C stops it.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    with suppress(KeyboardInterrupt), server.serving(store.uri, port) as process:
        print_links(f"http://{server.HOST}:{port}")
        process.wait()
    return None


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise InputError(f"port must be a whole number up to 65535, not {text!r}.")
    return int(text)
