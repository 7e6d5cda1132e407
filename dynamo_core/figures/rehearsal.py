"""A rehearsal's results: how Dynamo's rule fares, beside the usual alternatives."""

from dynamo_core.decision.rehearsal import Rehearsal, RuleResult
from dynamo_core.event import Event

from .chart import Chart, Table, Theme, padded, plain, shortened, translucent
from .explanation import Fact
from .formats import capitalised, counted, money, number, percent
from .words import doing, required_oe, required_text, stated_reading

OWN, WHOLE, FIXED, NOW = "sequential", "whole_plan", "best_fixed_length", "decide_now"


def summary(event: Event, rehearsal: Rehearsal) -> tuple[str, str]:
    """A headline, and a sentence."""
    own, whole, fixed = (rehearsal.rules[name] for name in (OWN, WHOLE, FIXED))
    loses = [money(rule.loss.value, event.currency) for rule in (own, whole, fixed)]
    return f"Saves {money(whole.loss.value - own.loss.value, event.currency)}", (
        "Following the advice is expected to cost {} in testing and wrong decisions, against {} for running the "
        "whole plan and {} for the best test of fixed length.".format(*loses)
    )


def rehearsal_facts(event: Event, rehearsal: Rehearsal) -> list[Fact]:
    own, accepting, good = rehearsal.rules[OWN], doing(rehearsal.accepting), rehearsal.chance_good
    spend = [
        money(amount, event.currency) for amount in (own.spend.mean, own.spend.low, own.spend.high, own.spend.most)
    ]
    days = f"usually {number(own.days.low)} to {number(own.days.high)}; at most {number(own.days.most)}"
    return [
        Fact(
            _chance(own.accepts_bad),
            f"Chance of {accepting}{' for' * accepting.endswith('”')} a bad system",
            f"out of the {percent(1 - good)} of systems that are bad",
        ),
        Fact(
            _chance(own.rejects_good),
            "Chance of turning down a good one",
            f"out of the {percent(good)} that are good",
        ),
        Fact(f"{own.days.mean:,.1f}", f"{capitalised(event.step_name)}s, on average", days),
        Fact(spend[0], "Spend, on average", "usually {} to {}; at most {}".format(*spend[1:])),
    ]


def rules_table(event: Event, rehearsal: Rehearsal) -> Table:
    rows = [
        [
            rule.label,
            money(rule.loss.value, event.currency),
            f"± {money(2 * rule.loss.se, event.currency, digits=2)}" if rule.loss.se else "exact",
            money(rule.spend.mean, event.currency),
            money(rule.spend.most, event.currency),
            f"{rule.days.mean:,.1f}",
            _chance(rule.accepts_bad),
            _chance(rule.rejects_good),
        ]
        for rule in rehearsal.rules.values()
    ]
    steps = f"{capitalised(event.step_name)}s"
    return Table(
        ["Rule", "Expected loss", "Error (95%)", "Spend", "At most", steps, "Takes a bad one", "Turns down a good one"],
        rows,
    )


def losses(event: Event, rehearsal: Rehearsal, theme: Theme) -> Chart:
    # Deciding untested can lose so much that the other bars would vanish; the table has it.
    rules = [rule for name, rule in rehearsal.rules.items() if name != NOW]
    common = {
        "type": "bar",
        "orientation": "h",
        "y": [shortened(rule.label.partition(" (")[0], 34) + " " for rule in rules],
        "width": 0.62,
        "hoverinfo": "skip",
    }
    spent = {**common, "name": "Test spend", "x": [rule.spend.mean for rule in rules], "marker": {"color": theme.going}}
    wrong = {
        **common,
        "name": "Cost of wrong decisions",
        "x": [max(rule.loss.value - rule.spend.mean, 0) for rule in rules],
        "marker": {"color": theme.bad, "pattern": {"shape": "/", "solidity": 0.85}},
        "text": [plain(money(rule.loss.value, event.currency)) for rule in rules],
        "textposition": "outside",
        "textfont": theme.font(13, weight=650),
        "cliponaxis": False,
    }
    layout = theme.layout(
        xaxis=theme.money_axis(event, range=[0, 1.2 * max(rule.loss.value for rule in rules) or 1], nticks=6),
        yaxis=theme.axis(autorange="reversed", showgrid=False, tickfont=theme.font(13)),
        barmode="stack",
        showlegend=True,
    )
    return Chart({"data": [spent, wrong], "layout": layout}, rules_table(event, rehearsal))


def accept_curve(event: Event, rehearsal: Rehearsal, theme: Theme) -> Chart:
    styles = {OWN: (theme.going, "solid", 3), FIXED: (theme.good, "dash", 1.5), WHOLE: (theme.muted, "dot", 1.5)}
    rules = [rehearsal.rules[name] for name in styles]
    truths, required, label = _truths(event, rehearsal)
    in_oe = label == "OE"
    lines = [
        {
            "x": truths,
            "y": rule.accept_curve,
            "name": plain(rule.label),
            "mode": "lines",
            "line": {"color": colour, "dash": dash, "width": width},
            "hovertemplate": "%{y:.0%}",
        }
        for rule, (colour, dash, width) in zip(rules, styles.values(), strict=True)
    ]
    undecided = [truth for truth, chance in zip(truths, rules[1].accept_curve, strict=True) if 0.002 < chance < 0.998]
    low, high = padded([required, *(undecided if len(undecided) > 2 else truths)], 0.3)
    span = [max(low, 0), min(high, 1) if in_oe else high]
    stated = required_text(event) if in_oe else number(required, 6)
    mark = {
        "type": "line",
        "x0": required,
        "x1": required,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": theme.muted, "width": 1},
    }
    layout = theme.layout(
        xaxis=theme.axis(f"The system's true {label}", tickformat=".3~%" if in_oe else "", range=span),
        yaxis=theme.axis(f"Chance of {doing(rehearsal.accepting)}", tickformat=".0%", range=[-0.03, 1.03]),
        shapes=[mark],
        annotations=[
            theme.note(required, 0.9, f" Required {stated} ", xanchor="right" if truths[0] <= truths[-1] else "left")
        ],
        showlegend=True,
        hovermode="x unified",
    )
    rows = [
        [percent(truth, 1) if in_oe else number(truth), *(percent(rule.accept_curve[at]) for rule in rules)]
        for at, truth in enumerate(truths)
    ]
    return Chart({"data": lines, "layout": layout}, Table([f"True {label}", *(rule.label for rule in rules)], rows))


def _truths(event: Event, rehearsal: Rehearsal) -> tuple[list[float], float, str]:
    """The systems and the requirement on one scale, and its name: an MTBF or a CEP, if it was stated so."""
    if (case := stated_reading(event)) and case.threshold:
        outcome = event.outcomes[event.outcome_of(case)]
        levels = [level for oe in rehearsal.true_oe if (level := outcome.reading(case, oe)) is not None]
        if len(levels) == len(rehearsal.true_oe):
            return levels, case.threshold, str(outcome.reading_label)
    return list(rehearsal.true_oe), required_oe(event), "OE"


def lengths(event: Event, rule: RuleResult, theme: Theme) -> Chart:
    run = [days for days, chance in enumerate(rule.stops_after) if chance]
    spends = [money(rule.spend_after[days], event.currency) for days in run]
    bars = {
        "type": "bar",
        "x": run,
        "y": [rule.stops_after[days] for days in run],
        "hovertext": [
            plain(f"{counted(days, event.step_name)}, spending {spend}")
            for days, spend in zip(run, spends, strict=True)
        ],
        "hovertemplate": "%{hovertext}: %{y:.1%}<extra></extra>",
        "marker": {"color": translucent(theme.going, 0.85), "cornerradius": 3},
    }
    ticks = slice(None, None, len(run) // 13 + 1)
    labels = [f"{days}<br>{plain(spend)}" for days, spend in zip(run, spends, strict=True)]
    x_axis = theme.axis(
        f"{capitalised(event.step_name)}s run, and what they cost",
        tickvals=run[ticks],
        ticktext=labels[ticks],
        tickangle=0,
        showgrid=False,
    )
    layout = theme.layout(xaxis=x_axis, yaxis=theme.axis("Chance", tickformat=".0%"))
    rows = [[str(days), spend, percent(rule.stops_after[days], 1)] for days, spend in zip(run, spends, strict=True)]
    return Chart(
        {"data": [bars], "layout": layout}, Table([f"{capitalised(event.step_name)}s", "Spend", "Chance"], rows)
    )


def _chance(share: float | None) -> str:
    return "n/a" if share is None else percent(share, 1)
