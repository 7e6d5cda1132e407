"""The files of a draft: uploaded, generated, or taken over from a stored event."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import PureWindowsPath

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, parse_event
from dynamo_core.intake import Answers, Upload, read_definition, trials_csv
from dynamo_core.service.ledger import Ledger, Snapshot

from .balanced import balanced_plan
from .draft import SOURCE, Draft

EVENT_FILE = "event.toml"


def draft_of(now: Snapshot) -> Draft:
    """Its text is the stored one to the letter, unless two plans that came from one file have since parted."""
    draft = Draft(now.toml, f"{now.id}@{now.revision}")
    for (table, name), (file, _) in _stored(now.event).items():
        if file != named_files(now.event)[table, name]:
            draft.put(table, name, "file", value=file)
    return draft


def named_files(event: Event) -> dict[tuple[str, str], str]:
    """By the table and the name that ask for each."""
    plans = {("plans", name): plan.file for name, plan in event.plans.items()}
    return plans | {("earlier_tests", name): test.file for name, test in event.earlier_tests.items()}


def base_name(file: str) -> str:
    return PureWindowsPath(file).name.casefold()


def gathered(ledger: Ledger, draft: Draft) -> tuple[list[Upload], Answers]:
    """Each file that the draft names and has, with the answers that reading them takes."""
    event, staged = draft.event, {base_name(name): token for name, token in draft.staged.items()}
    stored = dict(_stored(ledger.snapshot(draft.source).event).values()) if draft.source else {}
    files, answers = {}, dict(draft.answers)
    for (_, name), file in named_files(event).items():
        if file in draft.balanced:
            files[file] = trials_csv(event, balanced_plan(event, *draft.balanced[file])).encode()
        elif base_name(file) in staged:
            files[file] = ledger.staged(staged[base_name(file)]).content
            continue
        elif file in stored:
            files[file] = stored[file]
        answers[f"decimal:{name}"] = "point"
    return [Upload(*file) for file in files.items()], answers


def read_draft(ledger: Ledger, draft: Draft) -> Event:
    """The whole event, by the same rules as `dynamo create`."""
    parse_event(draft.toml, SOURCE)
    return read_definition(Upload(SOURCE, draft.toml.encode()), *gathered(ledger, draft))


def create(ledger: Ledger, draft: Draft, event_id: str, author: str) -> Snapshot:
    files, answers = gathered(ledger, draft)
    return ledger.create(event_id, Upload(EVENT_FILE, draft.toml.encode()), files, author, answers)


def bundle(ledger: Ledger, draft: Draft) -> Upload:
    """The event file or, with the files that it names, a zip in which they all lie side by side."""
    if not (files := gathered(ledger, draft)[0]):
        return Upload(EVENT_FILE, draft.toml.encode())
    flat, names = replace(draft), dict[str, str]()
    for file in files:
        names[file.name] = _unused(re.sub(r"[^\w. -]+", "-", PureWindowsPath(file.name).name), [*names.values()])
    for key, name in named_files(draft.event).items():
        if names.get(name, name) != name:
            flat.put(*key, "file", value=names[name])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(EVENT_FILE, flat.toml)
        for file in files:
            archive.writestr(names[file.name], file.content)
    return Upload("event.zip", packed.getvalue())


def free_id(ledger: Ledger, name: str) -> str:
    stem = "-".join(re.findall(r"[a-z0-9]+", name.partition("(")[0].lower())[:3])[:40] or "event"
    taken = {event_id.lower() for event_id, _ in ledger.events()}
    return next(free for free in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if free not in taken)


def use_plan(draft: Draft, file: str) -> None:
    """Make a file the first plan."""
    if not file.strip():
        raise DynamoError("The plan's file has no name.")
    draft.put("plans", next(iter(draft.event.plans), "baseline"), "file", value=file)


def _stored(event: Event) -> dict[tuple[str, str], tuple[str, bytes]]:
    """A stored event's tables as CSV, each under a file name that no other content has."""
    rows = {"plans": event.plan_rows, "earlier_tests": event.earlier_rows}
    contents, found = dict[str, bytes](), {}
    for (table, name), file in named_files(event).items():
        content = trials_csv(event, rows[table][name]).encode()
        file = (
            file if contents.get(file, content) == content else _unused(file, [*named_files(event).values(), *contents])
        )
        contents[file], found[table, name] = content, (file, content)
    return found


def _unused(name: str, taken: list[str]) -> str:
    name, used = name.strip(". ") or "plan.csv", {EVENT_FILE, *map(str.casefold, taken)}
    return next(
        free for free in (name, *(f"{n}-{name}" for n in range(2, len(used) + 3))) if free.casefold() not in used
    )
