"""The editor, driven by the edits that its script sends."""

import io
import zipfile

import pandas as pd
import pytest

from dynamo_core import load_event, read_trials
from dynamo_core.errors import DynamoError
from dynamo_core.figures.setup.money import stretches
from dynamo_core.intake import Upload, open_definition
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.setup import typed
from dynamo_core.service.setup.balanced import balanced_plan
from dynamo_core.service.setup.draft import Draft
from dynamo_core.service.setup.files import bundle, read_draft
from dynamo_core.service.setup.templates import TEMPLATES
from pages.setup import start
from pages.setup.form import fields_of
from pages.setup.steps import STEPS, apply, blockers

RADAR = (EXAMPLES / "radar" / "event.toml").read_text(encoding="utf-8")


def enter(sitting, edits):
    for key, text in edits.items():
        apply(sitting, key, text)


def drop(sitting, zone, name, text):
    apply(sitting, zone, [{"name": name, "token": sitting.ledger.stage(Upload(name, text.encode()))}])


def money(text):
    return typed.read_money(text, "USD")


def test_numbers_are_read_as_people_mean_them():
    sums = {
        "1.2M": 1_200_000,
        "20,000": 20_000,
        "−$3 million": -3e6,
        "(40k)": -40_000,
        "1.234.567": 1_234_567,
        "1,5m": 1.5e6,
    }
    assert {text: money(text) for text in sums} == sums
    assert [typed.read_share(text) for text in ("80%", "80", "0.8", "0,8", "0.5%")] == [0.8, 0.8, 0.8, 0.8, 0.005]
    assert [typed.read_number(text) for text in ("1.234", "2,500", "0,75")] == [1.234, 2500, 0.75]
    assert typed.read_list(typed.list_text(names := ["a, b", '5" gun', "c"])) == names


@pytest.mark.parametrize(
    ("read", "texts"),
    [
        (money, ["20.000", "1,250M", "€5M", "", "5 MM", "nan", "1e999", "5-6M"]),
        (typed.read_number, ["40m", "20.000", "1e300", "80%"]),
        (typed.read_share, ["1", "100%", "0", "-5%"]),
        (typed.read_multiple, ["20%", "0.5"]),
    ],
)
def test_what_could_be_misread_is_refused(read, texts):
    for text in texts:
        with pytest.raises(DynamoError):
            read(text)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_finished_and_its_download_is_the_same_event(sitting, name, tmp_path):
    apply(sitting, f"start/template/{name}", "")
    assert blockers(sitting) == {}
    file = bundle(sitting.ledger, sitting.draft)
    (tmp_path / file.name).write_bytes(file.content)
    if file.name.endswith(".zip"):
        zipfile.ZipFile(io.BytesIO(file.content)).extractall(tmp_path)
    event = load_event(tmp_path / "event.toml")
    assert event.model_dump() == sitting.draft.event.model_dump()
    assert event.trial_by_trial or len(event.plan_rows["baseline"]) == 96
    assert all(outcome.needs_days or outcome.ignores_factors for outcome in event.outcomes.values())


def test_entering_what_a_copy_shows_changes_nothing(sitting):
    stored = sitting.ledger.create("sentry", *open_definition(EXAMPLES / "sentry" / "event.toml"), "director")
    start.copy(sitting, "sentry")
    text = sitting.draft.toml
    for field in fields_of(STEPS["prior"].form(sitting)):
        apply(sitting, field.key, field.value)
    assert sitting.draft.toml == text == stored.toml.replace("(simulated)", "(simulated) (copy)")
    assert read_draft(sitting.ledger, sitting.draft).plan_rows["baseline"].equals(stored.event.plan_rows["baseline"])


def test_renaming_reaches_the_prior_cases_and_costs_and_keeps_comments(sitting):
    sitting.draft = Draft(RADAR)
    enter(sitting, {"measures/factor/0/name": "round", "measures/factor/0/levels": "Mortar, Type 2, Type 3, Rocket"})
    assert "not one of its levels" in blockers(sitting)["cases"][0]
    sitting.draft = Draft(RADAR)
    enter(sitting, {"measures/factor/0/name": "round", "measures/factor/0/levels": "Mortar, Type 2, Type 3"})
    enter(sitting, {"cases/8/remove": "", "cases/add": "", "money/0/name": "field", "measures/outcome/0/name": "e"})
    event = sitting.draft.event
    assert sitting.draft.faults == []
    assert (next(iter(event.factors)), list(event.decisions)) == ("round", ["field", "reject"])
    assert event.outcomes["e"].prior.mean["round[Mortar]"] == -0.3
    assert event.requirements[0].where == {"round": "Mortar", "mode": "A"}
    assert event.costs.per_level["round"]["Mortar"] == 500
    assert "threshold.\nrequirements = [\n" in sitting.draft.toml


def test_a_refused_entry_is_kept_and_taken_once_there_is_room(sitting):
    enter(sitting, {"start/template/accuracy": "", "measures/factor/1/Lowest": "100"})
    assert blockers(sitting) == {"measures": ["Lowest: The lowest must be below the highest."]}
    enter(sitting, {"measures/factor/1/Highest": "200", "prior/0/doubt/": "1.05"})
    assert sitting.draft.event.factors["range_km"].range == (100, 200)
    assert "let the factors matter less" in blockers(sitting)["prior"][0]
    enter(sitting, {"prior/0/effect target/": "1.02"})
    assert blockers(sitting) == {}


@pytest.mark.parametrize("template", ["accuracy", "reliability", "detect-measure"])
def test_no_button_or_choice_breaks_a_form(sitting, template):
    apply(sitting, f"start/template/{template}", "")
    for step in ("measures", "cases", "money", "costs"):
        for field in list(fields_of(STEPS[step].form(sitting))):
            for text in field.choices or ([""] if field.acts else []):
                apply(sitting, field.key, text)
                assert all(each.form(sitting) for each in STEPS.values())
    assert blockers(sitting)


def test_a_messy_sample_suggests_an_event_that_reads_it_but_sets_no_prior(sitting, tmp_path):
    rows = ["1;1;Dry;2,5;41,5;", "2;1;wet;10;39;gusts", "3;2;dry;7,5;44,25;", "4;2;wet;2,5;40;"]
    text = "\n".join(["Simulated endurance runs", "", "Trial;Day;Surface;Load (kg);Endurance;Notes", *rows])
    drop(sitting, "setup-sample", "sample.csv", text)
    apply(sitting, "start/use", "")
    event = sitting.draft.event
    assert {name: f.levels or f.range for name, f in event.factors.items()} == {
        "Surface": ("Dry", "wet"),
        "Load (kg)": (2.5, 10),
    }
    assert (event.outcomes["Endurance"].needs_days, event.outcomes["Endurance"].prior.mean) == (True, {})
    assert list(blockers(sitting)) == ["cases", "prior", "money"]
    enter(
        sitting,
        {"cases/0/at_least": "35", "money/0/if_meets": "1M", "money/0/if_fails": "-3M", "prior/0/typical/": "45"},
    )
    assert len(blockers(sitting)["prior"]) == 5
    spreads = {"doubt": "8", "scatter": "4", "days": "2", "effect Surface": "3", "effect Load (kg)": "5"}
    enter(sitting, {f"prior/0/{key}/": value for key, value in spreads.items()})
    assert blockers(sitting) == {}
    assert "default" not in sitting.draft.event.outcomes["Endurance"].prior.sd
    assert stretches(sitting.draft.event) == [("reject", 0, 0.75), ("accept", 0.75, 1)]
    (tmp_path / "sample.csv").write_text(text)
    trials = read_trials(read_draft(sitting.ledger, sitting.draft), tmp_path / "sample.csv")
    assert trials["Endurance"].tolist() == [41.5, 39, 44.25, 40]


def test_a_workbook_of_detections_measurements_and_lives(sitting):
    book = io.BytesIO()
    pd.read_csv(EXAMPLES / "sentry" / "trials.csv").to_excel(book, index=False, startrow=2)
    apply(sitting, "setup-sample", [{"name": "", "token": sitting.ledger.stage(Upload("day.xlsx", book.getvalue()))}])
    apply(sitting, "start/use", "")
    found = [(outcome.model, outcome.given) for outcome in sitting.draft.event.outcomes.values()]
    assert found == [("logistic", None), ("lognormal", "detected"), ("exponential", None)]


def test_a_factor_added_to_a_blank_prior_is_asked_about(sitting):
    drop(sitting, "setup-sample", "sample.csv", "day,weight\n1,40\n2,41\n")
    enter(sitting, {"start/use": "", "measures/add levels": "", "prior/0/typical/": "40", "prior/0/doubt/": "5"})
    enter(sitting, {"prior/0/scatter/": "2", "prior/0/days/": "1"})
    assert blockers(sitting)["prior"] == ["factor could move it by ±: This needs your answer."]


@pytest.mark.parametrize("text", ["", "1,2\n3,4", "only,headings", "\0\1\2"])
def test_a_sample_with_no_table_says_so(sitting, text):
    drop(sitting, "setup-sample", "sample.csv", text)
    assert "sample.csv needs mending" in str(STEPS["start"].form(sitting))


def test_a_faulty_event_file_is_kept_as_text(sitting):
    drop(sitting, "setup-event", "event.toml", faulty := RADAR.replace("per_day", "per_dya"))
    text, why = sitting.progress.refused["file/text"]
    assert text == faulty
    assert "Did you mean 'per_day'?" in why


def test_a_generated_plan_crosses_the_levels_each_day_and_confounds_nothing():
    plan = balanced_plan(Draft(RADAR).event, 9, 9)
    assert "wind_mps" not in plan
    assert not plan.duplicated(["day", "munition", "mode"]).any()
    assert not plan.drop(columns="day").duplicated().any()
    assert (pd.crosstab(plan["day"], plan["range_km"]) == 3).all(axis=None)
