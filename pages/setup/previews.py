"""What the draft implies, beside the step that is being edited."""

import hashlib
import json
from typing import Any, NamedTuple

from dash import html

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, day_cost, no_trials, remaining_plans
from dynamo_core.figures import words
from dynamo_core.figures.chart import Table, Theme
from dynamo_core.figures.formats import cell, counted, money, percent
from dynamo_core.figures.setup import money as stakes
from dynamo_core.figures.setup.definition import plan_size
from dynamo_core.figures.setup.effect import effect_table
from dynamo_core.figures.setup.prior import chances_table, foregone, predictions
from dynamo_core.figures.setup.questions import worth
from dynamo_core.service import revisions
from dynamo_core.service.setup.files import read_draft
from dynamo_core.service.setup.preview import prior_preview
from dynamo_core.service.situation import Situation
from dynamo_core.service.workspace import Workspace

from ..widgets.basics import Children, attributes, card, figure_tile, notice, progress, table
from ..widgets.panels import panel
from ..widgets.verdict import verdict
from .review import in_words
from .sitting import CASES, COSTS, MEASURES, MONEY, PRIOR, REVIEW, Sitting
from .steps import STEPS, blockers

GLANCE = 0.3


class Preview(NamedTuple):
    body: Children
    waiting: bool = False
    seen: dict[str, Any] | None = None
    """What may now be saved, and the revision at which its effect was shown."""


def digest(sitting: Sitting) -> str:
    return hashlib.sha256(json.dumps(sitting.draft.to_json(), sort_keys=True).encode()).hexdigest()


def preview(workspace: Workspace, sitting: Sitting, theme: Theme) -> Preview:
    step = sitting.progress.step
    if not sitting.draft.toml or step not in (CASES, PRIOR, MONEY, COSTS, REVIEW):
        return Preview(None)
    blocked = blockers(sitting)
    needed = {MONEY: [MONEY], COSTS: [MEASURES, COSTS], REVIEW: list(STEPS)}.get(step, [MEASURES, CASES, PRIOR])
    if waiting_for := {other: blocked[other] for other in needed if other in blocked}:
        return Preview(_to_finish(waiting_for, step))
    try:
        if step == MONEY:
            return Preview(_money(sitting.draft.event))
        event = read_draft(sitting.ledger, sitting.draft)
        if step == COSTS:
            return Preview(_plans(event))
        if step != REVIEW:
            return _prior(workspace, event, theme)
        return _effect(workspace, sitting) if sitting.revising else _opening(workspace, sitting, event, theme)
    except revisions.StaleDefinitionError as error:
        return Preview(stale_notice(error))
    except DynamoError as error:
        return Preview(_to_finish(blocked, step) if blocked else notice(str(error), "error"))


def go_button(step: str, label: str = "", style: str = "") -> html.Button:
    data = attributes(data_key="go", data_value=step)
    return html.Button(label or STEPS[step].title, className=style or "button", **data)


def stale_notice(error: DynamoError) -> Children:
    again = html.Button("Start from the current one", className="button", **attributes(data_key="open"))
    return notice([html.Span(f"{error} Your changes will stay listed."), again], "error row")


def _to_finish(blocked: dict[str, list[str]], step: str) -> Children:
    if step != REVIEW:
        titles = ", ".join(f"“{STEPS[other].title}”" for other in blocked)
        return card("What this implies", html.P(f"This fills in once you have finished {titles}.", className="muted"))
    rows = [
        html.Div([html.Div([html.Span(fault) for fault in faults[:5]]), go_button(other)], className="item")
        for other, faults in blocked.items()
    ]
    return card("Still to finish", *rows, style="stack")


def _prior(workspace: Workspace, event: Event, theme: Theme) -> Preview:
    job = prior_preview(workspace, event).glance(1.0)
    if (found := job.result) is None:
        return Preview(
            progress("Working out what this implies") if job.running else notice(job.error, "error"), job.running
        )
    status, oe = found.status, found.status.oe
    tiles = [
        figure_tile(percent(oe.mean), "OE before any trial", f"80% sure: {percent(oe.low)} to {percent(oe.high)}"),
        *(figure_tile(worth(event, name), "The prior is worth", f"on the typical {name}") for name in event.outcomes),
    ]
    charts = [
        html.Div(
            panel("What the prior predicts", name, predictions(event, name, status, found.predicted, theme)),
            className="prediction",
            style={"--rows": len(cases)},
        )
        for name in event.outcomes
        if (cases := found.predicted.keys() & event.cases_of([name]))
    ]
    cautions = [notice(text, "warning") for text in foregone(status)]
    summary = card(
        "What this implies", *cautions, html.Div(tiles, className="tiles"), table(chances_table(status)), style="stack"
    )
    return Preview([summary, *charts])


def _money(event: Event) -> Children:
    cautions = [notice(text, "warning") for text in stakes.money_cautions(event)]
    tiles = [figure_tile(cost, label, "would cost this") for label, cost in stakes.mistakes(event).items()]
    partly = html.P(
        "A system that is partly good, by near misses or by some cases, counts in proportion.", className="muted"
    )
    even = html.P(stakes.break_even(event), className="answer")
    body = [even, *cautions, html.Div(tiles, className="tiles"), table(stakes.stretches_table(event)), partly]
    return card("What this implies", *body, style="stack")


def _plans(event: Event) -> Children:
    if not event.plans:
        unpriced = "With no plan, Dynamo gives the best decision if you stop now, but cannot say whether to go on."
        by_trial = f"Testing may stop after any trial, up to {event.limits.max_trials}."
        return card(
            "What this implies",
            notice(by_trial) if event.trial_by_trial else notice(unpriced, "warning"),
            style="stack",
        )
    cards = []
    for name, days in remaining_plans(event, no_trials(event)).items():
        rows, cost = event.plan_rows[name], sum(day_cost(event, day, event.costs) for day in days)
        allowed, timed = (
            sum(len(day.settings) for day in days),
            ", before running time" * bool(event.costs.per_run_time),
        )
        cut = f"The limit cuts it to {counted(allowed, 'trial')}." if allowed < len(rows) else ""
        tiles = [
            figure_tile(plan_size(rows), "Planned", cut, "wide"),
            figure_tile(
                money(cost, event.currency),
                f"Cost of it all{timed}",
                f"{money(event.stake, event.currency)} is at stake",
            ),
        ]
        listed = table(
            Table(list(rows), [list(map(cell, row)) for row in rows.head(501).itertuples(index=False)][:500])
        )
        cards.append(card(f"The plan “{name}”", html.Div(tiles, className="tiles"), listed, style="stack"))
    return cards


def _opening(workspace: Workspace, sitting: Sitting, event: Event, theme: Theme) -> Preview:
    job = workspace.simulation(Situation(event, no_trials(event))).glance(GLANCE)
    unseen = ", ".join(f"“{STEPS[step].title}”" for step in sitting.progress.unseen)
    cautions = [f"You have not looked at {unseen}, where the values are only examples."] if unseen else []
    lead: Children = progress(f"Working out the opening verdict, which you need not wait for. {job.step}")
    if job.result:
        assessment = job.result.assessment
        lead = verdict(event, assessment, theme, words.cases_met(assessment), lead_in="Before any trial")
        cautions += foregone(assessment)
    elif not job.running:
        lead = notice(job.error, "error")
    notices = [notice(text, "warning") for text in (*cautions, *stakes.money_cautions(event))]
    return Preview([lead, *notices, card("In plain words", *in_words(event), style="stack")], job.running, {})


def _effect(workspace: Workspace, sitting: Sitting) -> Preview:
    proposal = revisions.propose(sitting.ledger, sitting.revising, sitting.draft)
    now, event = proposal.now, proposal.situation.event
    if not proposal.changes and sitting.draft.toml == now.toml:
        return Preview(notice("Nothing has been changed yet."))
    changes = card(
        "What changes", html.Ul([html.Li(line) for line in proposal.changes or ["Comments or layout only."]])
    )
    before, after = workspace.assessment(now), workspace.simulation(proposal.situation).glance(GLANCE)
    seen = {"revision": now.revision, "draft": digest(sitting)}
    if before.running or after.running:
        return Preview([progress(f"Working out the effect. {after.step}"), changes], True, None if now.tested else seen)
    if after.result is None:
        return Preview([notice(after.error, "error"), changes])
    new = after.result.assessment
    if before.result is None:
        return Preview(
            [notice(f"There was no verdict. Now: {words.advice(event, new).headline}."), changes], False, seen
        )
    effect = effect_table(now.event, before.result, event, new)
    _, was, will_be = effect.rows[0]
    said = f"The advice changes: {was} → {will_be}." if was != will_be else f"The advice stays: {will_be}."
    body = [html.P(said, className="answer"), html.P(words.as_of(now.trials), className="muted"), table(effect)]
    return Preview([card("Effect on the verdict", *body, style="stack"), changes], False, seen)
