"""Make the fixture of a release: a small database of simulated events, and what that release said of them.

At each release that has a new migration, run this with the release's own code, and commit the new folder:

    uv run python tests/store/released/make.py

For an earlier release, put its source on PYTHONPATH. Give whatever a new schema stores an example here first.
"""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from dynamo_core.intake import Upload, trials_csv
from dynamo_core.intake.builds import DISCOUNT, EARLIER
from dynamo_core.service import plans
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.workspace import Workspace
from dynamo_core.store.schema import CURRENT

PASSWORD = "several plain words"
MONEY = """
[decisions]
accept = { if_meets = 1_000_000, if_fails = -1_500_000 }
reject = { if_meets = 0, if_fails = 0 }
[costs]
per_trial = 500
"""
PLANNED = '[plans]\nbaseline = { file = "plan.csv" }\n'
SENSOR = """# A comment, which must survive.
name = "Sensor “Größe” 100% \\\\ 雷达 (simulated)"
requirements = [{ name = "Loaded", where = { mode = "B", load = 30 }, at_most = 12, probability = 0.8 }]
[factors]
mode = { levels = ["A", "B"] }
load = { range = [0, 50] }
[outcomes.error]
model = "normal"
prior = { mean = { intercept = 10 }, sd = { default = 1 }, sigma = 1, sigma_weight = 6 }
"""
FLIGHTS = """name = "Flights (simulated)"
requirements = [{ name = "Hit", probability = 0.7 }]
[outcomes.result]
model = "bernoulli"
prior = { a = 4, b = 1 }
[limits]
max_trials = 14
"""
RUNS = """name = "Runs (simulated)"
requirements = [{ name = "MTBF", mtbf = 150 }]
[outcomes.hours]
model = "exponential"
prior = { mean = 170, weight = 2 }
"""
ODD = '"windy, ""gusts""\nof 5 m/s; \\n \\u0041 é 雷 🎯 <b>"'


class Story:
    """An event, and what is shown after each change to it."""

    def __init__(self, workspace, name, toml, *plan_files):
        self.workspace, self.ledger, self.name, self.said = workspace, workspace.ledger, name, {}
        self.ledger.create(name, Upload("event.toml", toml.encode()), plan_files, "director")
        self.look()

    @property
    def now(self):
        return self.ledger.snapshot(self.name)

    def upload(self, text, **answers):
        import_uploads(self.ledger, self.name, [Upload("día 1.csv", text.encode())], answers, "analyst ü")
        self.look()

    def look(self):
        briefing = self.workspace.briefing(self.name, patience=600)
        now = briefing.snapshot
        self.said[now.revision] = {
            "trials": trials_csv(now.event, now.trials),
            "closed": sorted(map(str, now.closed)),
            "assessment": briefing.assessment.model_dump(mode="json"),
            "evenings": [[str(day), known.oe.mean] for day, known in briefing.evenings],
        }


def sensor(workspace):
    """A plan and its revision, a correction by upload, a withdrawal, a closed day, a user's own `status`, odd text."""
    plan = Upload("plan.csv", b"day,mode,load\n1,A,0\n1,B,50\n2,B,30\n2,A,10\n3,B,30\n")
    story, header = (
        Story(workspace, "sensor", SENSOR + MONEY + PLANNED, plan),
        "trial,day,mode,load,error,status,notes\n",
    )
    story.upload(f"{header}S-1,1,A,0,10.100000000000001,green,{ODD}\nS-2,1,B,50,111,amber,\n")
    story.upload(f"{header}S-2,1,B,50,11.1,amber,'=1+1\n", changed="correct")
    story.upload(f"{header}S-3,2,B,30,19,red,\n")
    story.ledger.withdraw("sensor", 3, "director", "The wrong file: “draft”")
    story.look()
    story.upload(f"{header}S-4,2,B,30,10.9,pending,\n")
    story.ledger.close_day("sensor", 2, "director")
    story.look()
    revised = Upload("plan.csv", b"day,mode,load\n3,B,30\n3,B,40\n")
    plans.with_upload(story.now, "baseline", revised, {}).save(story.ledger, "director", "The range closes early")
    story.look()
    return story


def flights(workspace):
    """Two builds, the earlier discounted."""
    story, header = Story(workspace, "flights", FLIGHTS + MONEY), "trial,day,build,result\n"
    story.upload(f"{header}F-1,1,1.0,hit\nF-2,1,1.0,miss\nF-3,1,1.0,miss\n")
    story.upload(f"{header}F-4,2,1.1,hit\nF-5,2,1.1,hit\n", **{EARLIER: DISCOUNT, DISCOUNT: "0.5"})
    return story


def runs(workspace):
    """Dates, censored values, and no ids."""
    story = Story(workspace, "runs", RUNS + MONEY)
    story.upload("day,hours\n2026-02-28,>200\n2026-02-28,131.5\n2026-03-01,>200\n2026-03-01,0.001\n")
    return story


def since_0002(workspace, stories):
    """Scores, a correction by hand, and a decision."""
    from dynamo_core.service import decisions, scoring

    story = stories["sensor"]
    scoring.score_trials(story.ledger, story.now, story.now.keys[:1], "no-test", "analyst", "Range fouled ✗")
    story.look()
    scoring.correct_trials(story.ledger, story.now, story.now.keys[:1], {"error": "11.3"}, "analyst", "Misread")
    story.look()
    decisions.decide(workspace, stories["runs"].now, "reject", "Too few hours", "director")
    stories["runs"].look()


def since_0003(workspace, stories, folder):
    """Accounts, a token, a post with a key, and archives."""
    from dynamo_core.roles import Role
    from dynamo_core.service.accounts import Accounts
    from dynamo_core.service.archive import archive
    from dynamo_core.service.posting import post_trials

    accounts, posted = Accounts(workspace.ledger), "trial,day,build,result\nF-6,3,1.1,hit\n"
    accounts.add("admin", Role.ADMIN, PASSWORD)
    post_trials(workspace.ledger, "flights", Upload("post.csv", posted.encode()), {"repeats": "add"}, "range", "key")
    stories["flights"].look()
    for name in stories:
        with (folder / f"{name}.zip").open("wb") as target:
            archive(workspace.ledger, name, target)
    return {"password": PASSWORD, "token": accounts.add_token("range", Role.ANALYST, "admin"), "posted": posted}


def main():
    folder = Path(__file__).parent / CURRENT
    folder.mkdir()  # a fixture is never made again
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(str(path := Path(scratch) / "ledger.sqlite"))
        stories = {tell.__name__: tell(workspace) for tell in (sensor, flights, runs)}
        if CURRENT >= "0002":
            since_0002(workspace, stories)
        access = since_0003(workspace, stories, folder) if CURRENT >= "0003" else None
        workspace.ledger.close()
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("VACUUM")
        said = {"events": {name: story.said for name, story in stories.items()}, "access": access}
        for name, content in (("ledger.db", path.read_bytes()), ("said.json", json.dumps(said).encode())):
            (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
