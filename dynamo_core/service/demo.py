"""The simulated example events, with later days to play one at a time."""

from dataclasses import dataclass

from dynamo_core.event import DAY, Day, Trials, days_of
from dynamo_core.intake import Upload, open_definition, open_upload, read_trials, trials_csv
from dynamo_core.paths import EXAMPLES

from .imports import import_uploads
from .ledger import Snapshot
from .workspace import Workspace

FIRST_EVENT = "radar"
AUTHOR = "demo"


@dataclass(frozen=True)
class Demo:
    workspace: Workspace
    later: dict[str, Trials]

    @classmethod
    def set_up(cls, workspace: Workspace) -> "Demo":
        later = {}
        for folder in sorted(path.parent for path in EXAMPLES.glob("*/event.toml")):
            event = workspace.ledger.create(folder.name, *open_definition(folder / "event.toml"), AUTHOR).event
            import_uploads(workspace.ledger, folder.name, [open_upload(folder / "trials.csv")], {}, AUTHOR)
            if (folder / "later-trials.csv").exists():
                later[folder.name] = read_trials(event, folder / "later-trials.csv")
        return cls(workspace, later)

    def next_day(self, snapshot: Snapshot) -> Day | None:
        if snapshot.id not in self.later:
            return None
        played = days_of(snapshot.all_trials)
        return next((day for day in days_of(self.later[snapshot.id]) if day not in played), None)

    def play(self, event_id: str) -> None:
        """Upload the next day's trials, as an analyst would."""
        now = self.workspace.ledger.snapshot(event_id)
        if (day := self.next_day(now)) is not None:
            trials = self.later[event_id]
            upload = Upload(f"day-{day}.csv", trials_csv(now.event, trials[trials[DAY] == day]).encode())
            # Two simulated days of a few hits and misses can be identical; they are still different trials.
            import_uploads(self.workspace.ledger, event_id, [upload], {"repeats": "add"}, AUTHOR)
