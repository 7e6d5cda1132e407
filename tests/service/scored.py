"""A small event to upload to, score and correct."""

from dynamo_core.event import remaining_plans
from dynamo_core.intake import Upload, trials_csv
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.scoring import correct_trials, keys_named, score_trials

EVENT = """
name = "Scored"
requirements = [{{ name = "All", probability = 0.8, {case} }}]
utility.roll_up = "mean"
factors.mode = {{ levels = ["A", "B"] }}
decisions.accept = {{ if_meets = 1, if_fails = -1 }}
decisions.reject = {{ if_meets = 0, if_fails = 0 }}
costs = {{ per_day = 1000, per_trial = 10, per_level = {{ mode = {{ B = 1 }} }}{costs} }}
{outcomes}
"""
NORMAL = 'outcomes.y = { model = "normal", prior = { sd = { default = 9 }, sigma = 5, sigma_weight = 4 }%s }'
HITS = 'outcomes.hit = { model = "bernoulli", prior = { a = 1, b = 1 }%s }'
SHEET = "trial,day,mode,y | T1,1,A,41 | T2,1,B,22 | T3,2,B,33"


class Range:
    """One event, driven as an analyst would."""

    def __init__(self, ledger, name="e", outcomes=NORMAL % "", case="at_most = 50", plan=None, costs=""):
        self.ledger, self.id = ledger, name
        text = EVENT.format(case=case, outcomes=outcomes, costs=costs).replace(",  }", " }")
        plans = [Upload("p.csv", "\n".join(["day", *map(str, plan)]).encode())] if plan else []
        text += 'plans.p = { file = "p.csv" }' if plan else ""
        ledger.create(name, Upload("event.toml", text.encode()), plans, "director")

    @property
    def now(self):
        return self.ledger.snapshot(self.id)

    def put(self, text, **answers):
        answers = {kind.replace("_", "-"): choice for kind, choice in answers.items()}
        upload = Upload("sheet.csv", text.replace(" | ", "\n").encode())
        return import_uploads(self.ledger, self.id, [upload], answers, "analyst")[0]

    def score(self, names, status, reason="why", answers=()):
        keys = keys_named(self.now, names.split())
        return score_trials(self.ledger, self.now, keys, status, "analyst", reason, dict(answers))

    def correct(self, names, **cells):
        return correct_trials(self.ledger, self.now, keys_named(self.now, names.split()), cells, "analyst", "typo")

    def withdraw(self, number):
        return self.ledger.withdraw(self.id, number, "analyst", "wrong file")

    def export(self):
        return trials_csv(self.now.event, self.now.all_trials)

    def days_left(self):
        (days,) = remaining_plans(self.now.event, self.now.trials, self.now.closed).values()
        return [(day.day, len(day.settings), day.begun) for day in days]
