import re
from html.parser import HTMLParser

import pytest
from scipy import stats

from dynamo_core.figures.chart import Theme
from dynamo_core.figures.report.svg import svg
from dynamo_core.intake import Upload
from dynamo_core.service.decisions import decide, reopen
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.report import reported
from dynamo_core.service.workspace import Workspace
from tests.cli.conftest import dynamo  # noqa: F401
from tests.reports.events import MARKING, MARKUP, lived


class Read(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(page)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.texts += [" ".join(data.split())] * bool(data.strip())


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace(str(tmp_path / "mine.sqlite"))
    lived(opened)
    yield opened
    opened.ledger.close()


def page(workspace, address="e"):
    return reported(workspace, workspace.ledger.snapshot(address)).wait().html


def test_a_move_that_a_dropped_build_caused_is_not_put_down_to_the_days_trials(workspace):
    upload = Upload("b.csv", b"trial,day,hit,build\nT9,3,hit,B\n")
    import_uploads(workspace.ledger, "e", [upload], {"earlier-builds": "drop"}, "analyst")
    text = Read(page(workspace)).text
    assert "The change in how builds count, with the 1 valid trial of day 3 moved" in text
    assert "learned from other trials" not in text


def test_the_brief_tells_the_evidence_and_what_was_left_out(workspace):
    text, low, high = Read(page(workspace)).text, *stats.binomtest(5, 6).proportion_ci(0.8)
    before, now = stats.beta.sf(0.6, 8, 3), stats.beta.sf(0.6, 11, 3)
    for words in (
        "As of day 2, 6 trials",
        f"{before:.0%} → {now:.0%}, as its OE went from 73% to 79% (3 trials of its own)",
        f"83% ({low:.0%} to {high:.0%}) 5 of 6, Clopper-Pearson",
        "Also since then: 1 amendment and 1 definition change",
        f"T4 day 1 miss no-test Tracker off {MARKUP}",
        "Withdrew upload 3 (day 3 é.csv) Wrong range",
        "“Each trial”: $40 → $50. Dearer rounds",
        "Spent so far $350",
        "dynamo report e@6 -o report.html",
    ):
        assert words in text
    assert re.search(r"Weak .*? 81% \(", text)  # (1.5 + 5) / (2 + 6)
    assert "Under a sceptical prior, the advice would favour" in text
    assert "Signature" not in text
    assert ("is exact for the count" in text, "tolerance limits" in text) == (True, False)


def test_users_text_stays_text_and_nothing_is_fetched_or_run(workspace):
    read = Read(page(workspace))
    assert read.texts.count(MARKING) == 2
    assert "Reject <i>" in read.texts
    assert not read.tags & {"script", "b", "i", "link", "img"}
    assert not read.attributes & {"src", "href"}


def test_a_past_state_gives_that_days_file_and_a_decision_the_final_report(workspace):
    then = page(workspace)
    decide(workspace, workspace.ledger.snapshot("e"), "reject <i>", "Too late for the fleet", "director")
    final = Read(page(workspace)).text
    for words in ("Final report", "Decided: reject <i>", "departs from the advice", "Too late for the", "Signature"):
        assert words in final
    reopen(workspace.ledger, "e", "New funds", "director")
    assert "Earlier decisions" in page(workspace)
    assert page(workspace, "e@6") == then


def test_a_figure_keeps_its_proportions_and_its_signs():
    theme = Theme()
    square = {"type": "rect", "x0": 0, "x1": 1, "y0": 0, "y1": 1, "line": {}}
    layout = theme.layout(xaxis={"range": [0, 1]}, yaxis={"range": [0, 1], "scaleanchor": "x"}, shapes=[square])
    assert "M54.0,104.0 154.0,104.0 154.0,4.0 54.0,4.0Z" in svg({"data": [], "layout": layout}, "", 208, 108)
    bar = {"type": "bar", "x": [-1], "y": [0], "width": 1, "marker": {"color": ["red"]}}
    layout = theme.layout(xaxis={"range": [-1, 1]}, yaxis={"range": [-1, 1]})
    assert "M104.0,79.0 4.0,79.0" in svg({"data": [bar], "layout": layout}, "", 208, 108)


def test_the_commands_write_whole_files_or_none(workspace, dynamo, tmp_path):  # noqa: F811
    dynamo("archive", "e", "-o", "e.zip")
    kept = (tmp_path / "e.zip").read_bytes()
    assert "whole history" in dynamo("archive", "e@2", "-o", "e.zip", code=1).err
    assert "not a report or an archive" in dynamo("archive", "e", "-o", "mine.sqlite", code=1).err
    assert "cannot be written" in dynamo("report", "e", "-o", "absent/e.html", code=1).err
    assert "cannot be read" in dynamo("unarchive", "absent.zip", code=1).err
    assert ((tmp_path / "e.zip").read_bytes(), list(tmp_path.glob("*.part"))) == (kept, [])
    assert "6 trials and 6 revisions" in dynamo("unarchive", "e.zip", "--db", "other.sqlite").out
    dynamo("report", "e@3", "-o", "e.html", "--db", "other.sqlite")
    assert (tmp_path / "e.html").read_bytes().decode() == page(workspace, "e@3")
