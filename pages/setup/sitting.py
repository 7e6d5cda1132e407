"""One person's sitting at the editor: the draft, the step that they are on, and what they typed that it refused."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from dynamo_core.service.ledger import Ledger
from dynamo_core.service.setup.draft import Draft

from .form import Field

START, MEASURES, CASES, PRIOR, MONEY, COSTS, FILE, REVIEW = (
    "start", "measures", "cases", "prior", "money", "costs", "file", "review"
)  # fmt: skip
OWED = "This needs your answer."


@dataclass
class Progress:
    step: str = START
    refused: dict[str, list[str]] = field(default_factory=dict)
    """By a field's key, which begins with its step: the text, and why. A question still to be answered has no text."""
    unseen: list[str] = field(default_factory=list)
    """The steps that still hold a template's values, and have not been looked at."""
    notes: list[str] = field(default_factory=list)
    """On the last edit."""
    reminders: list[str] = field(default_factory=list)
    chosen: dict[str, str] = field(default_factory=dict)
    """Entries that are no part of the event file, such as its id."""
    applied: int = 0
    """The number of the last edit."""


@dataclass
class Sitting:
    ledger: Ledger
    revising: str
    """The event's id, or nothing for a new one."""
    draft: Draft
    progress: Progress

    def to_json(self) -> dict[str, Any]:
        return {"draft": self.draft.to_json(), "progress": asdict(self.progress)}

    def begin(self, draft: Draft, step: str, unseen: tuple[str, ...] = ()) -> None:
        self.draft, self.progress = draft, Progress(step, unseen=list(unseen), applied=self.progress.applied)

    def go(self, step: str) -> None:
        self.progress.unseen = [other for other in self.progress.unseen if other != self.progress.step]
        self.progress.step = step

    def owe(self, *keys: str) -> None:
        self.progress.refused |= {key: ["", OWED] for key in keys}

    def forget(self, prefix: str) -> None:
        self.progress.refused = {k: v for k, v in self.progress.refused.items() if not k.startswith(prefix)}

    def rekey(self, change: Callable[[str], str | None]) -> None:
        moved = {change(key): entry for key, entry in self.progress.refused.items()}
        self.progress.refused = {key: entry for key, entry in moved.items() if key}

    def removed(self, prefix: str, at: int) -> None:
        """Keys that go on from `prefix` with a position close up over this one."""

        def shifted(key: str) -> str | None:
            place, _, rest = key.removeprefix(prefix).partition("/")
            if not key.startswith(prefix) or not place.isdigit() or int(place) < at:
                return key
            return None if int(place) == at else f"{prefix}{int(place) - 1}/{rest}"

        self.rekey(shifted)

    def entry(
        self, key: str, label: str, value: str, path: tuple[str | int, ...], read: Callable[[str], Any], hint: str = ""
    ) -> Field:
        """A field for one key of the event file."""
        return Field(key, label, value, lambda text: self.draft.put(*path, value=read(text)), hint)

    def choice(self, key: str, label: str, default: str = "", hint: str = "", **settings: Any) -> Field:
        """A field that is only remembered."""
        chosen = self.progress.chosen
        return Field(key, label, chosen.get(key, default), lambda text: chosen.update({key: text}), hint, **settings)
