"""What each way of ending the test is worth."""

from functools import partial

from dash import html

from dynamo_core.event import Decision
from dynamo_core.service.setup.factors import new_name, renamed, unused
from dynamo_core.service.setup.typed import money_text, read_money

from .form import Field, Folded, Group, action, blank_or
from .sitting import Sitting

LEAD = (
    "What would the programme gain or lose by each decision, once the truth came out? Only differences matter, so "
    "leave one decision at 0 and measure the others against it. Leave out test costs, and money already spent."
)
EXAMPLES = {
    "Accept a good system": "What it is worth over the next best option, less its price. A radar that costs 60M and "
    "spares 100M of upgrades and losses is +40M.",
    "Accept a bad one": "The price wasted, and the retrofit, delay and harm, less any use that it still has. 60M paid, "
    "for 20M of use, is −40M.",
    "Reject": "0 in both columns, if the others are measured against doing without.",
    "Rework, then field": "A third decision: both of accept's figures less the cost of rework, and the bad one raised "
    "by what rework would save. A 5M fix that cuts the loss to 10M gives +35M and −15M.",
    "If you cannot price it": "Ask how sure you must be to accept. For 80% sure, a wrong acceptance must cost 4 times "
    "what a right one gains; for 90%, 9 times. Then scale both to the size of the purchase: that sets how much "
    "testing is worth. The What if page later shows whether the advice turns on it.",
}


def form(sitting: Sitting) -> list[Group]:
    draft, decisions = sitting.draft, sitting.draft.event.decisions
    rows = [_decision(sitting, at, name, decision) for at, (name, decision) in enumerate(decisions.items())]

    def add() -> None:
        draft.put("decisions", unused("rework", decisions), value={"if_meets": 0, "if_fails": 0})
        sitting.owe(f"money/{len(decisions)}/if_meets", f"money/{len(decisions)}/if_fails")

    read = blank_or(partial(read_money, currency=draft.event.currency))
    imprecision = [
        sitting.entry(
            f"money/{at}/imprecision",
            f"Loss on “{name}”",
            money_text(decision.imprecision),
            ("decisions", name, "imprecision"),
            read,
        )
        for at, (name, decision) in enumerate(decisions.items())
    ]
    why = html.P(
        "If users must plan around an OE that is known only to ±10 points (one standard deviation), what does that "
        "cost, say in extra rounds stocked? At ±5 points it costs a quarter as much. Otherwise leave 0.",
        className="muted",
    )
    examples = html.Dl(
        [part for title, text in EXAMPLES.items() for part in (html.Dt(title), html.Dd(text))], className="statements"
    )
    parts = [
        *rows,
        [action("money/add", "Add a decision", add)],
        Folded("If not knowing OE costs money in itself", [why, imprecision]),
    ]
    soft = "These sums are the softest part of the method. Write down where yours came from."
    return [Group("What is at stake", LEAD, parts), Group("Worked examples", soft, [examples])]


def _decision(sitting: Sitting, at: int, name: str, decision: Decision) -> list[Field]:
    draft, key, currency = sitting.draft, f"money/{at}", sitting.draft.event.currency

    def rename(text: str) -> None:
        new = new_name(text, name, draft.event.decisions)
        draft.edit(lambda tables: tables.update(decisions=renamed(tables["decisions"], name, new)))

    def remove() -> None:
        draft.put("decisions", name, value=None)
        sitting.removed("money/", at)

    sums = [
        sitting.entry(
            f"{key}/{part}",
            f"If the system is {truth} ({currency})",
            money_text(getattr(decision, part)),
            ("decisions", name, part),
            partial(read_money, currency=currency),
            hint * (not at),
        )
        for part, truth, hint in (
            ("if_meets", "good", "Such as 40M."),
            ("if_fails", "bad", "A loss has a minus: -40M."),
        )
    ]
    removal = [action(f"{key}/remove", "Remove", remove, name)] if len(draft.event.decisions) > 2 else []
    return [Field(f"{key}/name", "Decision", name, rename), *sums, *removal]
