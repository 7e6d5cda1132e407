from dynamo_core.service.setup.templates import FOLDER


def test_a_printed_definition_is_revised_once_and_is_then_stale(dynamo, tmp_path):
    dynamo("create", FOLDER / "hit-miss.toml", "--id", "unit")
    (tmp_path / "trials.csv").write_text("result\nhit\nmiss\nhit\nmiss\n")
    dynamo("import", "unit", "trials.csv")
    text = dynamo("definition", "unit").out.replace("0.75", "0.99")
    (tmp_path / "event.toml").write_text(text, encoding="utf-8")
    assert "Nothing was saved" in dynamo("revise", "unit", "event.toml", "--dry-run").out
    assert "needs a reason" in dynamo("revise", "unit", "event.toml", code=1).err
    shown = dynamo("revise", "unit", "event.toml", "--reason", "New requirement").out
    assert "a hit in 75% of trials → a hit in 99% of trials" in shown
    assert "Stop testing: reject" in shown
    assert "has revised the definition" in dynamo("revise", "unit", "event.toml", "--reason", "Again", code=1).err
    assert dynamo("definition", "unit").out.splitlines()[1:] == text.splitlines()[1:]
