import csv
import io
import json
import socket
from pathlib import Path

import pytest

import dynamo_core
from dynamo_core.paths import EXAMPLES

RADAR, BATTERY = EXAMPLES / "radar", EXAMPLES / "battery"
EVENT = BATTERY / "event.toml"


def sheet(name, *values, day=1):
    rows = "".join(f"{day},new,0,10,{value}\n" for value in values)
    Path(name).write_text(f"day,cell,temperature_c,load_kg,endurance_min\n{rows}")
    return name


def exported(dynamo):
    return [float(row["endurance_min"]) for row in csv.DictReader(io.StringIO(dynamo("export", "e").out))]


def test_version(dynamo):
    assert dynamo("--version").out == f"dynamo {dynamo_core.__version__}\n"


def test_assess_gives_the_verdict_in_words(dynamo):
    out = dynamo("assess", RADAR / "event.toml", RADAR / "trials.csv").out
    assert out.startswith("Counter-fire radar (simulated). As of day 3, 54 trials.\n\nContinue testing\n")
    assert "The next day costs $174k." in out
    assert "80% sure it is 77% to 87%; 6 of 9 cases likely met." in out
    assert [line.split()[1:4:2] for line in out.splitlines() if "probably fails" in line] == [
        ["1", "C"],
        ["3", "A"],
        ["3", "C"],
    ]
    assert not Path("mine.sqlite").exists()


def test_status_assess_and_python_give_one_answer(dynamo):
    event_file, trials = RADAR / "event.toml", RADAR / "trials.csv"
    assert "Created the event 'e'" in dynamo("create", event_file, "--id", "e").out
    assert dynamo("import", "e", trials).out == "Imported trials.csv as upload 1: 54 new trials.\n"
    assessed = json.loads(dynamo("assess", event_file, trials, "--json").out)
    assert (assessed["trials"], assessed["recommendation"]) == (54, "continue")
    for _computed_then_stored in range(2):
        assert json.loads(dynamo("status", "e", "--json").out) == assessed
    assert dynamo("status", "e").out == dynamo("assess", event_file, trials).out
    event = dynamo_core.load_event(event_file)
    assert dynamo_core.assess(event, dynamo_core.read_trials(event, trials)).model_dump(mode="json") == assessed


def test_the_seed_reaches_the_simulation(dynamo):
    files = (RADAR / "event.toml", RADAR / "trials.csv")
    first, second = (json.loads(dynamo("assess", *files, "--json", "--seed", seed).out) for seed in (1, 2))
    assert (first["seed"], second["seed"]) == (1, 2)
    assert first["plans"] != second["plans"]


def test_a_designed_plan_can_be_rehearsed(dynamo):
    trials = BATTERY / "trials.csv"
    designed = dynamo("design", EVENT, trials, "--days", 1, "--trials-per-day", 3)
    assert [row["day"] for row in csv.DictReader(io.StringIO(designed.out))] == ["4"] * 3
    assert "Over deciding now" in designed.err
    Path("plan.csv").write_text(designed.out)
    Path("event.toml").write_bytes(EVENT.read_bytes())
    rehearsed = json.loads(dynamo("rehearse", "event.toml", trials, "--json").out)
    assert (rehearsed["plan"], rehearsed["trials"]) == ("baseline", 12)


def test_uploads_are_listed_withdrawn_and_restored(dynamo):
    dynamo("create", EVENT, "--id", "e")
    dynamo("import", "e", sheet("mon.csv", 51.25, 52), sheet("tue.csv", 53, day=2))
    assert dynamo("withdraw", "e", 1).out == "Upload 1 (mon.csv) is withdrawn: 2 trials taken out.\n"
    assert exported(dynamo) == [53]
    listed = [line for line in dynamo("uploads", "e").out.splitlines() if ".csv" in line]
    assert [(line.split()[:2], "withdrawn" in line.lower()) for line in listed] == [
        (["1", "mon.csv"], True),
        (["2", "tue.csv"], False),
    ]
    assert dynamo("restore", "e", 1).out == "Upload 1 (mon.csv) is restored: 2 trials brought back.\n"
    assert exported(dynamo) == [51.25, 52, 53]


def test_a_question_names_the_option_that_answers_it(dynamo):
    dynamo("create", EVENT, "--id", "e")
    dynamo("import", "e", sheet("am.csv", 51, 52))
    assert "--same-day replace" in dynamo("import", "e", sheet("pm.csv", 53), code=1).err
    assert exported(dynamo) == [51, 52]
    dynamo("import", "e", "pm.csv", "--same-day", "replace")
    assert exported(dynamo) == [53]


def test_the_day_can_come_from_the_command(dynamo):
    Path("undated.csv").write_text("cell,temperature_c,load_kg,endurance_min\nnew,0,99,51\n")
    dynamo("create", EVENT, "--id", "e")
    assert "--day" in dynamo("import", "e", "undated.csv", code=1).err
    assert "Note: undated.csv" in dynamo("import", "e", "undated.csv", "--day", "2").err
    assert next(csv.DictReader(io.StringIO(dynamo("export", "e").out)))["day"] == "2"


@pytest.mark.parametrize("command", [("assess", EVENT), ("import", "e")], ids=["assess", "import"])
def test_replace_never_wipes_out_a_file_given_with_it(dynamo, command):
    dynamo("create", EVENT, "--id", "e")
    refused = dynamo(*command, sheet("am.csv", 51, 52), sheet("pm.csv", 53), "--same-day", "replace", code=1)
    assert refused.err.startswith("pm.csv: It would replace trials that am.csv brings")
    assert exported(dynamo) == []


def test_assess_and_import_both_pass_over_a_file_given_twice(dynamo):
    # By its second turn the morning's file is only a part of its day, which from a stranger would raise a question.
    files = (sheet("am.csv", 51, 52), sheet("all-day.csv", 51, 52, 53), "am.csv")
    dynamo("create", EVENT, "--id", "e")
    dynamo("import", "e", *files, "--same-day", "add-all")
    assert exported(dynamo) == [51, 52, 51, 52, 53]
    assert json.loads(dynamo("assess", EVENT, *files, "--same-day", "add-all", "--json").out)["trials"] == 5


def test_the_option_outranks_the_environment(dynamo):
    dynamo("create", EVENT, "--id", "home")
    dynamo("create", EVENT, "--id", "away", "--db", "other.sqlite")
    dynamo("export", "home", "--db", "mine.sqlite")
    assert "away" in dynamo("export", "away", code=1).err
    assert "home" in dynamo("export", "home", "--db", "other.sqlite", code=1).err


def test_escape_codes_in_a_name_do_not_reach_the_terminal(dynamo):
    Path("plan.csv").write_text("day,cell\n1,new\n")
    text = EVENT.read_text().replace("Battery endurance", r"[red]A\u001b[2J").replace("Cold,", "[/bold]")
    Path("event.toml").write_text(f'marking = "DRAFT"\n{text}')
    out = dynamo("assess", "event.toml").out
    assert out.startswith("DRAFT\n[red]A [2J (simulated).")
    assert "[/bold] full load" in out
    assert out.endswith("DRAFT\n")


def test_listings_carry_the_marking(dynamo):
    Path("plan.csv").write_text("day,cell\n1,new\n")
    Path("event.toml").write_text(f'marking = "DRAFT"\n{EVENT.read_text()}')
    dynamo("create", "event.toml", "--id", "e")
    dynamo("import", "e", sheet("mon.csv", 51))
    for arguments in (("trials", "e"), ("trials", "e", "no.1"), ("uploads", "e"), ("history", "e")):
        first, *_, last = dynamo(*arguments).out.splitlines()
        assert first == last == "DRAFT"


def test_help_cuts_no_summary_short(dynamo):
    assert [line for line in dynamo("--help").out.partition("Commands:")[2].splitlines() if "..." in line] == []


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("assess", "absent.toml"), 1, "absent.toml: There is no such file."),
        (("assess", "typo.toml"), 1, "per_day"),
        (("assess", BATTERY / "trials.csv"), 1, "trials.csv"),
        (("assess", EVENT, "bad.csv"), 1, "bad.csv, row 2, column 'endurance_min'"),
        (("assess", EVENT, "--seed", "-1"), 2, "--seed"),
        (("design", EVENT, "--days", "2"), 1, "Give --trials-per-day"),
        (("rehearse", EVENT, "--plan", "nope"), 1, "nope"),
        (("create", EVENT, "--id", "e"), 1, "already"),
        (("create", EVENT, "--id", "a/b"), 1, "letters"),
        (("create", EVENT), 2, "--id"),
        (("import", "nope", "bad.csv"), 1, "'nope'"),
        (("import", "e", "."), 1, "This is a folder."),
        (("import", "e", "bad.csv", "--same-day", "merge"), 2, "replace"),
        (("status", "e", "--db", "typo.toml"), 1, "typo.toml"),
        (("status", "e", "--db", "mysql://localhost/x"), 1, "postgresql://"),
        (("withdraw", "e", "7"), 1, "has no upload 7"),
        (("serve", "--host", "0.0.0.0"), 1, "dynamo accounts add"),
        (("frobnicate",), 2, "frobnicate"),
    ],
)
def test_a_mistake_ends_with_a_message(dynamo, arguments, code, message):
    Path("typo.toml").write_text(EVENT.read_text().replace("per_day", "per_dya"))
    sheet("bad.csv", "n/a")
    dynamo("create", EVENT, "--id", "e")
    refused = dynamo(*arguments, code=code)
    assert message in refused.err
    assert refused.out == ""


def test_a_busy_port_is_a_message(dynamo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in dynamo("serve", "--port", taken.getsockname()[1], code=1).err
