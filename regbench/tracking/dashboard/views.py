"""The dashboard's views, which are experiment tags, and the description that links to them."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields

from mlflow import MlflowClient
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE

from regbench.report.text import shortened
from regbench.tracking.dashboard.layout import Json, fits_layout
from regbench.tracking.record import markdown_text

_TAG = "mlflow.sharedViewState.regbench-"
_WORKFLOW = "workflowType=machine_learning"  # or the UI shows its pages for language models
_LONGEST_DESCRIPTION = 8000  # the UI loads it with every page
_EARLIER_DESCRIPTION = r"Open the regbench dashboard for \[regression\]\(\S+\) or \S+\."


@dataclass(frozen=True)
class View:
    """A leaderboard, a study's finding, or the list of all fits."""

    key: str
    title: str
    layout: Json
    time: int = 0  # of its evidence, in milliseconds. Views of one sweep share it
    place: int = 0  # among those
    sweep: str | None = None  # None for a board of all the runs on its data
    basis: str = ""
    verdict: str = ""
    remarks: Sequence[str] = field(default_factory=list)
    rows: str | None = None  # the tag of its leaderboard's runs
    # For a narrow window: the headings, then the first rows' run ids, names and errors.
    leaders: Sequence[Sequence[str]] = field(default_factory=list)
    figure: str | None = None  # the id of the summary run that holds a study's figure

    @property
    def name(self) -> str:
        if not (self.rows or self.figure):
            return self.title
        return f"{self.title}, {f'sweep {self.sweep}' if self.sweep else 'all its runs'}"

    def link(self, experiment_id: str) -> str:
        """From the server's address on."""
        if self.figure:
            return run_link(experiment_id, self.figure, "study.png")
        mode = "CHART" if self.rows else "TABLE"
        return (
            f"#/experiments/{experiment_id}/runs?viewStateShareKey=regbench-{self.key}"
            f"&compareRunsMode={mode}&{_WORKFLOW}"
        )


def run_link(experiment_id: str, run_id: str, artifact: str = "") -> str:
    """To MLflow's own page of a run, from the server's address on."""
    page = f"{run_id}/artifacts/{artifact}" if artifact else run_id
    return f"#/experiments/{experiment_id}/runs/{page}?{_WORKFLOW}"


ALL_FITS = View("fits", "Every run", fits_layout())


class Views:
    """Those of one experiment, the latest first."""

    def __init__(self, client: MlflowClient, experiment_id: str) -> None:
        self._client, self._experiment_id = client, experiment_id
        self._tags = dict(client.get_experiment(experiment_id).tags)

    def all(self) -> list[View]:
        found = (_parsed(text) for key, text in self._tags.items() if key.startswith(_TAG))
        return sorted(filter(None, found), key=lambda view: (-view.time, view.place, view.key))

    @property
    def has_own_description(self) -> bool:
        """Unless the user has written in it."""
        text = self._tags.get(MLFLOW_RUN_NOTE)
        if text is None or re.fullmatch(_EARLIER_DESCRIPTION, text):
            return True
        return text == _signed(text.rpartition("\n\n")[0])

    def save(self, view: View) -> None:
        own = asdict(view)
        saved = {
            "name": f"regbench: {view.name}",
            "createdAt": view.time,
            "updatedAt": view.time,
            "state": json.dumps(own.pop("layout")),
            "regbench": own,
        }
        self._set(_TAG + view.key, json.dumps(saved, ensure_ascii=False))

    def remove(self, key: str) -> None:
        self._client.delete_experiment_tag(self._experiment_id, _TAG + key)
        del self._tags[_TAG + key]

    def describe(self) -> None:
        """Give the verdicts and links in the description, unless the user has written in it."""
        self.save(ALL_FITS)
        # Earlier releases' views ranked single seeds.
        for key in [key for key, text in self._tags.items() if _is_outdated(key, text)]:
            self.remove(key.removeprefix(_TAG))
        if self.has_own_description:
            self._set(MLFLOW_RUN_NOTE, _signed(_description(self.all(), self._experiment_id)))

    def _set(self, key: str, value: str) -> None:
        if self._tags.get(key) != value:
            self._client.set_experiment_tag(self._experiment_id, key, value)
            self._tags[key] = value


def _parsed(text: str) -> View | None:
    saved: Mapping[str, Json] = json.loads(text)
    if "regbench" not in saved:
        return None
    known = {one.name for one in fields(View)}  # a later release may add some
    own = {name: value for name, value in saved["regbench"].items() if name in known}
    return View(**own, layout=json.loads(str(saved["state"])))


def _is_outdated(key: str, text: str) -> bool:
    return key.startswith(_TAG) and _parsed(text) is None


def _description(views: Sequence[View], experiment_id: str) -> str:
    """The UI shows only its start until it is unfolded, so the latest verdict comes first."""

    def paragraph(view: View) -> str:
        title = view.title if view.time == views[0].time else view.name
        link = f"[{markdown_text(shortened(title, 120))}]({view.link(experiment_id)})"
        return f"{link}: {markdown_text(view.verdict)}" if view.verdict else link

    if len(views) == 1:
        return f"{paragraph(ALL_FITS)}. A sweep, or `regbench ui`, puts the verdicts here."
    paragraphs = [paragraph(view) for view in views]
    while len(text := "\n\n".join(paragraphs)) > _LONGEST_DESCRIPTION:
        del paragraphs[-2]  # the oldest but the list of all fits. The menu of views has them all
    return text


def _signed(text: str) -> str:
    return f"{text}\n\n<!-- regbench {hashlib.sha256(text.encode()).hexdigest()[:12]} -->"
