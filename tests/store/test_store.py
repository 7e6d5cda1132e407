"""The guarantees in `Store`'s docstring, on every database."""

import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import event as hooks
from sqlalchemy import inspect, text, update

from dynamo_core.errors import DynamoError
from dynamo_core.event import parse_event
from dynamo_core.paths import EXAMPLES
from dynamo_core.store import (
    Assertion,
    File,
    Kind,
    Store,
    StoreError,
    Tally,
    UnknownEventError,
    database,
    decode_trials,
    encode_trials,
    schema,
    tables,
)
from tests.databases import PASSWORD, free_port

TOML = (EXAMPLES / "battery" / "event.toml").read_text()
PLAN = pd.DataFrame({"day": pd.Series([1, 2], dtype=object), "load_kg": [0.1, 30.0], "cell": ["new", "old"]})
AWKWARD = "a\0b \\x00 '); DROP TABLE events; -- %s :x é 雪 \U0001f3af \udc80\n"
FILE = File("day.csv", b"y\n1\n")


def define(store):
    with store.creating("e", "ann") as book:
        book.define(TOML, {"baseline": PLAN})


@pytest.fixture
def store(db):
    with closing(Store(db)) as opened:
        define(opened)
        yield opened


def add(store, cells, file=FILE):
    with store.writing("e", "bob") as book:
        return book.add_batch(file, [Assertion(*item) for item in cells.items()], Tally())


def standing(store, revision=None):
    with store.reading("e", revision) as book:
        history = book.history()
    return {key: trial.cells for key, trial in history.state(history.withdrawn).items()}


def table_names(db):
    opened = database.Database(db)
    with opened.reading() as connection:
        names = inspect(connection).get_table_names()
    opened.engine.dispose()
    return names


def test_the_latest_standing_word_counts_and_the_past_stays_readable(store):
    started = datetime.now(UTC)
    add(store, {1: "a", 2: "b"})
    add(store, {1: "A", 2: None, 3: "c"})
    with store.writing("e", "cy", "wrong file") as book:
        book.set_withdrawn(2, True)
        book.set_closed(date(2026, 3, 4), True)
        entries = book.entries()
    states = [standing(store, revision) for revision in (1, 2, 3, 4)]
    assert states == [{}, {1: "a", 2: "b"}, {1: "A", 3: "c"}, {1: "a", 2: "b"}]
    assert [(entry.kind, entry.author, entry.reason, entry.batch, entry.day) for entry in entries[2:]] == [
        (Kind.BATCH, "bob", "", 2, None),
        (Kind.WITHDRAWAL, "cy", "wrong file", 2, None),
        (Kind.DAY_CLOSED, "cy", "wrong file", None, date(2026, 3, 4)),
    ]
    assert started <= entries[1].time <= datetime.now(UTC)
    with pytest.raises(DynamoError, match="no revision 6"):
        standing(store, 6)


def test_floats_text_files_and_plans_come_back_exactly(store):
    numbers = [0.1 + 0.2, 5e-324, -0.0, 1e30, 1 / 3, 2.0**53 + 2]
    trials = pd.DataFrame({"trial": "007", "day": date(2026, 3, 4), "endurance_min": numbers, AWKWARD: AWKWARD})
    file = File(AWKWARD, bytes(range(256)))
    with store.writing("e", AWKWARD, AWKWARD) as book:
        book.add_batch(file, [Assertion(*item) for item in enumerate(encode_trials(trials))], Tally())
    back = decode_trials(parse_event(TOML), standing(store).values())
    assert back.endurance_min.to_numpy().tobytes() == np.array(numbers).tobytes()
    pd.testing.assert_frame_equal(back[trials.columns], trials)
    with store.reading("e") as book:
        assert (book.files(2), book.entries()[1].author, book.entries()[1].reason) == ([file], AWKWARD, AWKWARD)
        toml, event = book.definition()
    assert toml == TOML
    pd.testing.assert_frame_equal(event.plan_rows["baseline"], PLAN)
    with pytest.raises(UnknownEventError, match=r"The events are: e\."):
        store.revision(AWKWARD)


def test_a_batch_that_fails_part_way_leaves_nothing(store):
    with pytest.raises(StoreError, match="Nothing was saved"), store.writing("e", "bob") as book:
        book.add_batch(FILE, [Assertion(1, "a"), Assertion(1, "the same key")], Tally())
    with store.database.reading() as connection:
        left = [connection.execute(table.select()).all() for table in (tables.files, tables.batches, tables.assertions)]
    assert (left, store.revision("e")) == ([[], [], []], 1)
    assert add(store, {1: "a"}) == 1


def test_readers_see_nothing_of_a_write_until_it_ends(store):
    with store.writing("e", "bob") as book:
        book.add_batch(FILE, [Assertion(1, "a")], Tally())
        assert (store.revision("e"), standing(store)) == (1, {})
    assert (store.revision("e"), standing(store)) == (2, {1: "a"})


def test_assessments_and_staged_files(store):
    store.save_assessment("e", AWKWARD, '{"first": 1}', 1, 2**100, "0.1.0")
    store.save_assessment("e", AWKWARD, '{"second": 2}', 1, 7, "0.2.0")
    found = store.find_assessment("e", AWKWARD)
    assert (found.text, found.revision, found.seed, found.program_version) == ('{"first": 1}', 1, 2**100, "0.1.0")
    assert store.find_assessment("e", "other") is None
    with pytest.raises(StoreError, match=r"(?i)foreign key"):
        store.save_assessment("e", "future", "{}", 9, 0, "0.1.0")

    old = store.stage(FILE)
    assert (store.staged(old), store.staged(AWKWARD)) == (FILE, None)
    with store.database.writing() as connection:
        connection.execute(update(tables.staged_files).values(time=datetime.now(UTC) - timedelta(hours=25)))
    assert store.staged(old) is None
    new = store.stage(FILE)
    with store.database.reading() as connection:
        assert connection.scalars(tables.staged_files.select()).all() == [new]


def test_the_migrations_build_the_tables(store):
    assert ScriptDirectory.from_config(schema.alembic_config()).get_current_head() == schema.CURRENT
    with store.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []
        for table in tables.metadata.sorted_tables:
            key = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()
        assert [check["name"] for check in inspect(connection).get_check_constraints("assertions")] == [
            "ck_assertions_status"
        ]


def test_a_migration_that_fails_part_way_leaves_nothing(db, monkeypatch):
    create_table = Operations.create_table

    def fail_late(self, name, *columns):
        if name == "assessments":
            raise OSError("power cut")
        return create_table(self, name, *columns)

    with monkeypatch.context() as patch:
        patch.setattr(Operations, "create_table", fail_late)
        with pytest.raises(OSError, match="power cut"):
            Store(db)
    assert table_names(db) == []
    with closing(Store(db)) as store:
        assert store.events() == []


def test_a_newer_database_is_refused(store, db):
    with store.database.writing() as connection:
        connection.execute(text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(StoreError, match=r"newer release.*upgrade Dynamo") as refusal:
        Store(db)
    assert PASSWORD not in str(refusal.value)


def test_another_programs_database_is_left_alone(db):
    other = database.Database(db)
    with other.writing() as connection:
        connection.execute(text("CREATE TABLE alembic_version (version_num TEXT)"))
    other.engine.dispose()
    with pytest.raises(StoreError, match="not Dynamo's"):
        Store(db)
    assert table_names(db) == ["alembic_version"]


def test_sqlite_is_the_default_and_is_durable(tmp_path, monkeypatch):
    monkeypatch.setattr(database.platformdirs, "user_data_dir", lambda name, appauthor: str(tmp_path / name))
    with closing(Store()) as store, store.database.reading() as connection:
        pragmas = [
            connection.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous", "busy_timeout")
        ]
        define(store)
    assert pragmas == ["wal", 2, 60_000]
    with closing(Store(f"sqlite:///{tmp_path / 'dynamo-te' / 'dynamo.sqlite'}")) as store:
        assert store.events() == [("e", 1)]


def test_a_path_that_is_no_database(tmp_path):
    sheet = tmp_path / "trials.csv"
    sheet.write_text("day,y\n" * 100)
    for path, message in [(sheet, "not a Dynamo database"), (tmp_path, "cannot be used"), (sheet / "x", "be made")]:
        with pytest.raises(StoreError, match=message):
            Store(str(path))
    assert sheet.read_text() == "day,y\n" * 100


def test_a_full_disk_is_explained_and_survived(tmp_path):
    def little_room(connection, *_):
        connection.execute("PRAGMA max_page_count = 100")

    big = File("big.csv", bytes(1_000_000))
    with closing(Store(str(tmp_path / "small.sqlite"))) as store:
        define(store)
        hooks.listen(store.database.engine, "checkout", little_room)
        with pytest.raises(StoreError, match="no room left"):
            add(store, {1: "a"}, big)
        assert (add(store, {1: "b"}), standing(store)) == (1, {1: "b"})


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("postgresql://ann:{password}@127.0.0.1:{port}/d", "cannot be reached"),
        ("postgres://127.0.0.1:{port}/d?password={password}", "cannot be reached"),
        ("postgresql://ann:x@{password}@127.0.0.1:{port}/d", "%40"),
        ("postgresql://ann:{password}/d", "not understood"),
        ("host=127.0.0.1 password={password}", "not understood"),
        ("mysql://ann:{password}@127.0.0.1:{port}/d", "does not work with 'mysql'"),
        ("sqlite://", "kept in a file"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(address, message):
    with pytest.raises(StoreError, match=message) as refusal:
        Store(address.format(password=PASSWORD, port=free_port()))
    assert PASSWORD not in str(refusal.value)


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r"dynamo-te\[postgres\]"):
        Store(f"postgresql://127.0.0.1:{free_port()}/d")


def test_a_server_restart_is_explained_and_survived(postgres):
    with closing(Store(postgres.new_database())) as store:
        define(store)
        postgres.stop()
        try:
            with pytest.raises(StoreError, match="cannot be reached"):
                store.revision("e")
        finally:
            postgres.start()
        assert store.revision("e") == 1
