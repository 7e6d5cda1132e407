"""The daily brief and the report, as one HTML file with no script: `Report` is what it tells, and `render` tells it."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ..formats import counted, moment
from ..record import against_advice
from ..utilities import utilities_table
from . import assumptions, brief, priors, requirements
from .content import Alternative, Change, Report

__all__ = ["Alternative", "Change", "Report", "render"]

MOST_ROWS = 500
MARKING_LETTERS = 70  # that are sure to fit on a printed line


def render(report: Report) -> str:
    event, assessment, ruling = report.event, report.assessment, report.ruling
    return _template().render(
        report=report,
        event=event,
        brief=brief.brief(report),
        departure=ruling and against_advice(event, assessment, ruling.choice),
        worth=utilities_table(event, assessment),
        findings=requirements.findings(report),
        priors=priors.comparison(report),
        assumptions=assumptions.assumptions(report),
        spending=assumptions.spending(report),
        marking_lines=-(-len(event.marking) // MARKING_LETTERS),
        most_rows=MOST_ROWS,
    )


@cache
def _template() -> Template:
    loader = PackageLoader(__name__, "templates")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters |= {"moment": moment, "counted": counted}
    return jinja.get_template("report.html")
