"""One try each, from a seed. It ends quietly in a result or a clear refusal, and raises on anything else."""

import json
import random
from contextlib import suppress
from functools import cache

from dynamo_core.decision import Simulation
from dynamo_core.errors import DynamoError
from dynamo_core.event import checked_trials
from dynamo_core.event.scoring import valid_trials
from dynamo_core.intake import Upload, open_definition, read_definition, read_upload, trials_csv
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.report import reported
from dynamo_core.service.setup.sample import from_sample, suggestions

from . import damage
from .extremes import ANSWERS, extreme
from .screens import SCREENS, blemishes

NAMES = ("battery", "generator", "interceptor", "radar", "sentry")


@cache
def example(name):
    definition = open_definition(EXAMPLES / name / "event.toml")
    return definition, read_definition(*definition), (EXAMPLES / name / "trials.csv").read_bytes()


def trial_file(seed):
    dice = random.Random(seed)
    _, event, content = example(dice.choice(NAMES))
    spoil = damage.damaged_workbook if seed % 5 == 0 else damage.damaged_csv
    reading = read_upload(event, Upload("trials", spoil(dice, content)), damage.any_answers(dice))
    assert reading.ready or reading.problems or reading.questions, "Refused, with no reason given"
    if reading.ready and len(trials := valid_trials(reading.trials).drop(columns="build", errors="ignore")):
        again = read_upload(event, Upload("export", trials_csv(event, trials).encode()))
        assert checked_trials(event, again.trials).equals(checked_trials(event, trials)), "Its export reads otherwise"


def sample_file(seed):
    dice = random.Random(seed)
    with suppress(DynamoError):
        columns = suggestions(Upload("sample", damage.damaged_csv(dice, example(dice.choice(NAMES))[2])), {})
        assert all(fault for _, fault in from_sample(columns, {})[0].faults)


def event_file(seed):
    dice = random.Random(seed)
    (file, plans), _, _ = example(dice.choice(NAMES))
    if plans and seed % 4 == 0:
        plans = [Upload(plan.name, damage.damaged_csv(dice, plan.content)) for plan in plans]
    else:
        file = Upload(file.name, damage.damaged_toml(dice, file.content))
    with suppress(DynamoError):
        read_definition(file, plans)


def posting(workspace, client, seed):
    """A refusal stores nothing, and whatever is stored can be listed as strict JSON."""
    dice, name = random.Random(seed), NAMES[seed // 20 % len(NAMES)]
    definition, _, content = example(name)
    if (event_id := f"{name}-{seed // 20}") not in dict(workspace.ledger.events()):
        workspace.ledger.create(event_id, *definition, "analyst")
    spoil, kind = (damage.damaged_json, "application/json") if seed % 2 else (damage.damaged_csv, "text/csv")
    address, before = f"/api/events/{event_id}/trials", workspace.ledger.revision(event_id)
    reply = client.post(address, data=spoil(dice, content), content_type=kind, query_string=damage.any_answers(dice))
    assert reply.status_code in (200, 409, 422), reply.text
    if reply.status_code == 200:
        assert json.loads(client.get(address).text, parse_constant=int)["revision"] == reply.json["revision"]
    else:
        assert reply.json["error"]
        assert workspace.ledger.revision(event_id) == before


def extreme_event(seed, screens=SCREENS):
    with suppress(DynamoError):
        show(extreme(seed), screens)


def show(files, screens):
    event, trials = files.read()
    simulation = Simulation.run(event, trials)
    for screen in screens:
        with suppress(DynamoError):
            assert not (found := list(blemishes(list(screen(simulation, trials)), screen.__name__))), found[:3]


def extreme_report(workspace, seed):
    """A job turns a traceback into a message, so that message is a fault here."""
    files, event_id = extreme(seed), f"extreme-{seed}"
    try:
        workspace.ledger.create(event_id, *files.definition, "analyst", ANSWERS)
        import_uploads(workspace.ledger, event_id, [files.upload], ANSWERS, "analyst")
        text = reported(workspace, workspace.ledger.snapshot(event_id)).wait().html
    except DynamoError as error:
        text = str(error)
    assert "The computation failed" not in text
    assert not (found := list(blemishes(text, "report"))), found
