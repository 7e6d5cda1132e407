"""A tiny hit/miss event with every kind of entry in its history, and markup wherever users write."""

from dynamo_core.intake import Upload
from dynamo_core.service.imports import import_uploads

MARKUP = "</style></svg><script>alert(1)</script><b>x"
MARKING = f"EXERCISE {MARKUP}"
TOML = f"""
name = "Simulated {MARKUP}"
marking = "{MARKING}"
requirements = [{{ name = "Hit {MARKUP}", probability = 0.6 }}]
outcomes.hit = {{ model = "bernoulli", prior = {{ a = 6, b = 2 }} }}
decisions.accept = {{ if_meets = 1000, if_fails = -1000 }}
decisions."reject <i>" = {{ if_meets = 0, if_fails = 0 }}
costs = {{ per_trial = 40 }}
limits = {{ max_trials = 14 }}
"""
HEADER = "trial,day,hit,status,status_reason\n"
DAYS = (
    f"T1,1,hit,,\nT2,1,hit,,\nT3,1,miss,,\nT4,1,miss,no-test,Tracker off {MARKUP}\n",
    "T5,2,hit,,\nT6,2,hit,,\nT7,2,hit,,\n",
    "T8,3,miss,,\n",
)


def lived(workspace, event_id="e"):
    """Three uploads, each assessed; the last is withdrawn (revision 5); then a trial costs more (revision 6)."""
    ledger = workspace.ledger
    ledger.create(event_id, Upload("event.toml", TOML.encode()), [], "director")
    for day, rows in enumerate(DAYS, 1):
        import_uploads(ledger, event_id, [Upload(f"day {day} é.csv", (HEADER + rows).encode())], {}, "analyst")
        workspace.briefing(event_id, patience=60)
    ledger.withdraw(event_id, 3, "analyst", f"Wrong range \0 é {MARKUP}")
    ledger.revise_plans(event_id, TOML.replace("= 40", "= 50"), {}, "director", "Dearer rounds", 5)
    return workspace.briefing(event_id, patience=60)
