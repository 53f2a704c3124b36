import io
import re
import sys
import time

import pytest

from regbench.report import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_quick_work_shows_nothing(stream, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 60)
    monkeypatch.setattr(sys, "stderr", stream())
    with progress.progress_display() as report:
        report("Jobs", 1, 2)
    assert sys.stderr.getvalue() == ""


def test_a_log_gets_no_line_twice(monkeypatch):
    monkeypatch.setattr(progress, "LOG_LINE_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stderr", stderr := io.StringIO())
    deadline = time.monotonic() + 30
    with progress.progress_display() as report:
        report("Fitting", 0, 0)
        while "Fitting" not in stderr.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(0.1)
    assert stderr.getvalue().count("Fitting …") == 1


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_long_work_shows_the_time_left_on_stderr(stream, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LOG_LINE_SECONDS", 0.01)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stderr := stream())
    deadline = time.monotonic() + 30
    with progress.progress_display() as report:
        report("Jobs [bold]", 0, 10)
        report("Jobs [bold]", 3, 10)
        while "left" not in stderr.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
        print("a result")
    assert re.search(r"Jobs \[bold\].*3/10, 0:00:\d\d left", stderr.getvalue())
    assert capsys.readouterr().out == "a result\n"
