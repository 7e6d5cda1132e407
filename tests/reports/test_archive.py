import hashlib
import json
import sqlite3
from contextlib import closing
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.service.archive import archive, unarchive
from dynamo_core.service.chronicle import describe_entries
from dynamo_core.service.decisions import decide
from dynamo_core.service.report import reported
from dynamo_core.service.workspace import Workspace
from dynamo_core.store import schema
from dynamo_core.store.archive import container, transfer
from dynamo_core.store.database import Database
from tests.reports.events import MARKING, lived


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    workspace = Workspace(str(tmp_path_factory.mktemp("origin") / "db.sqlite"))
    decide(workspace, lived(workspace).snapshot, "accept", "Good enough", "director")
    lived(workspace, "other")
    yield workspace
    workspace.ledger.close()


@pytest.fixture
def elsewhere(tmp_path):
    workspace = Workspace(str(tmp_path / "elsewhere.sqlite"))
    yield workspace
    workspace.ledger.close()


def zipped(workspace, event_id="e"):
    archive(workspace.ledger, event_id, target := BytesIO())
    return target.getvalue()


def edited(content, edit, *, sealed=True, method=ZIP_DEFLATED):
    """The archive after `edit(members, manifest)` and, if `sealed`, with checksums to match."""
    with ZipFile(BytesIO(content)) as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    edit(members, manifest)
    if sealed:
        manifest["checksums"] = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    with ZipFile(target := BytesIO(), "w", method) as result:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            result.writestr(name, data)
    return target.getvalue()


def replacing(table, old, new):
    def edit(members, _):
        name = f"tables/{table}.jsonl"
        assert old in members[name]
        members[name] = members[name].replace(old, new)

    return edit


def test_an_event_goes_to_postgresql_and_back_with_its_history_and_numbers(origin, postgres, elsewhere):
    server = Workspace(postgres.new_database())
    with closing(server.ledger):
        unarchive(server.ledger, "a.zip", BytesIO(zipped(origin)), "moved")
        assert server.ledger.events() == [("moved", 7)]
        unarchive(elsewhere.ledger, "b.zip", BytesIO(zipped(server, "moved")), "e")
    old, new = origin.ledger, elsewhere.ledger
    assert new.entries("e") == old.entries("e")
    assert describe_entries(new, "e") == describe_entries(old, "e")
    assert [new.batch_file("e", number) for number in (1, 2, 3)] == [old.batch_file("e", n) for n in (1, 2, 3)]
    for address in ("e", *(f"e@{revision}" for revision in range(1, 8))):
        before, after = origin.briefing(address, 60), elsewhere.briefing(address, 60)
        pd.testing.assert_frame_equal(after.snapshot.all_trials, before.snapshot.all_trials)
        assert after.assessment
        assert (after.evenings, after.snapshot.decision) == (before.evenings, before.snapshot.decision)
    assert reported(elsewhere, new.snapshot("e")).wait().html == reported(origin, old.snapshot("e")).wait().html


def test_it_holds_the_marking_and_one_event_only(origin):
    with ZipFile(BytesIO(zipped(origin))) as opened:
        assert json.loads(opened.read("manifest.json"))["marking"] == MARKING
        assert len(opened.read("tables/entries.jsonl").splitlines()) == 7
        assert [
            name for name in opened.namelist() if any(word in name for word in ("account", "token", "staged"))
        ] == []


def test_a_write_during_archiving_is_left_out_whole(elsewhere, monkeypatch):
    lived(elsewhere)

    def interrupted(*arguments):
        elsewhere.ledger.restore("e", 3, "analyst")
        container.pack(*arguments)

    monkeypatch.setattr(transfer, "pack", interrupted)
    assert unarchive(elsewhere.ledger, "a.zip", BytesIO(zipped(elsewhere)), "copy").revision == 6
    assert elsewhere.ledger.revision("e") == 7


def test_stored_results_show_the_past_but_never_give_the_present_verdict(origin, elsewhere):
    forged = edited(zipped(origin, "other"), replacing("assessments", b'seed\\":0', b'seed\\":9'))
    unarchive(elsewhere.ledger, "a.zip", BytesIO(forged))
    assert elsewhere.briefing("other@3", 60).assessment.seed == 9
    assert elsewhere.briefing("other", 60).evenings == origin.briefing("other", 60).evenings


def test_an_archive_of_the_first_schema_is_migrated(origin, elsewhere, tmp_path):
    schema.create_at(first := Database(str(tmp_path / "first.sqlite")), "0001")
    first.engine.dispose()
    with closing(sqlite3.connect(tmp_path / "first.sqlite")) as connection:
        tables = {f"tables/{name}.jsonl" for (name,) in connection.execute("SELECT name FROM sqlite_master")}

    def as_then(members, manifest):
        manifest["schema_version"] = "0001"
        for name in [name for name in members if name.startswith("tables/") and name not in tables]:
            del members[name]

    now = unarchive(elsewhere.ledger, "a.zip", BytesIO(edited(zipped(origin, "other"), as_then)))
    assert (now.revision, len(now.all_trials)) == (6, 7)
    assert elsewhere.ledger.store.find_briefing("other", 2, "today")  # which the second migration fills in


def without_a_file(members, _):
    del members[next(name for name in members if name.startswith("files/"))]


def foreign(_):
    with ZipFile(target := BytesIO(), "w") as opened:
        opened.writestr("../notes.txt", "text")
    return target.getvalue()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[:-200], "is not a zip file, or is cut short"),
        (lambda content: content[:100] + bytes(20) + content[120:], "is damaged"),
        (foreign, "is not a Dynamo archive"),
        (lambda c: edited(c, lambda _, manifest: manifest.update(schema_version="9999")), "newer release"),
        (lambda c: edited(c, lambda _, manifest: manifest.update(format_version=2)), "newer release"),
        (lambda c: edited(c, lambda _, manifest: manifest.update(revision=9)), "history has gaps"),
        (lambda c: edited(c, replacing("entries", b"analyst", b"someone"), sealed=False), "match its checksum"),
        (lambda c: edited(c, without_a_file, sealed=False), "not those that its manifest lists"),
        (lambda c: edited(c, without_a_file), "cannot be read"),
        (lambda c: edited(c, replacing("versions", b"bernoulli", b"unheard-of")), "cannot be read"),
        (lambda c: edited(c, replacing("assertions", b'"cells": "{', b'"cells": "[')), "cannot be read"),
        (lambda c: edited(c, replacing("batches", b'"new_trials": 3', b'"new_trials": "x"')), "cannot be read"),
        (lambda c: edited(c, lambda *_: None, method=ZIP_BZIP2), "compressed again"),
    ],
)
def test_a_bad_archive_is_refused_and_nothing_is_written(origin, elsewhere, spoil, words):
    with pytest.raises(DynamoError, match=rf"^a\.zip .*{words}.* Nothing was restored\.$"):
        unarchive(elsewhere.ledger, "a.zip", BytesIO(spoil(zipped(origin))))
    assert elsewhere.ledger.events() == []


@pytest.mark.parametrize("limit", ["MAX_EXPANDED_BYTES", "MAX_MEMBERS", "MAX_PIECE_BYTES"])
def test_what_is_over_a_limit_is_neither_restored_nor_written(origin, elsewhere, monkeypatch, limit):
    content = zipped(origin)
    monkeypatch.setattr(container, limit, 5)
    with pytest.raises(DynamoError, match="over the limit"):
        unarchive(elsewhere.ledger, "a.zip", BytesIO(content))
    with pytest.raises(DynamoError, match="over the limit"):
        zipped(origin)


def test_a_taken_id_is_refused(origin):
    with pytest.raises(DynamoError, match="already such an event"):
        unarchive(origin.ledger, "a.zip", BytesIO(zipped(origin)), "other")
    assert origin.ledger.events() == [("e", 7), ("other", 6)]
