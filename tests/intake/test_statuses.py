"""A file's `status` column."""

import pytest

from dynamo_core.intake import IntakeError, load_event, read_all_trials, read_trials, trials_csv
from dynamo_core.paths import EXAMPLES
from tests.simple_events import DISTANCE, HIT_MISS, simple_event

EVENT = simple_event(DISTANCE, "at_most = 9, probability = 0.8")


@pytest.fixture
def file(tmp_path):
    def written(*lines):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv").write_text("\n".join(lines), encoding="utf-8")
        return path

    return written


def test_only_valid_rows_are_read_however_the_others_are_spelt(file):
    others = [f"{n},9,{word},why" for n, word in enumerate(["No Test", "no_test", "NT", "N/T", "no–test", "PENDING"])]
    path = file("trial,result,Status,Status Reason", "a,1,,", "b,2,Valid,", "c,,NT,", *others)
    assert read_trials(EVENT, path).to_dict("list") == {"trial": ["a", "b"], "day": [None] * 2, "result": [1, 2]}
    assert read_all_trials(EVENT, [path])[1][-1] == "Left out as pending or no-test: 7 of 9 trials."


def test_a_row_with_only_a_status_is_a_trial(file):
    event = simple_event(HIT_MISS, "probability = 0.8")
    trials, _ = read_all_trials(event, [file("result,status", ",no test", "hit,", ",pending")])
    assert trials_csv(event, trials).splitlines()[1:] == [",,,no-test,", ",,hit,valid,", ",,,pending,"]


def test_a_later_file_changes_a_status_only_if_told_to(file):
    first, blank, valid = (file("trial,result,status", f"a,1,{word}", "b,2,") for word in ("pending", "", "valid"))
    assert len(read_trials(EVENT, first, blank)) == 1
    with pytest.raises(IntakeError, match="status was 'pending' and is now 'valid'"):
        read_trials(EVENT, first, valid)
    assert [len(read_trials(EVENT, first, valid, changed=answer)) for answer in ("keep", "correct")] == [1, 2]


def test_a_status_of_the_users_own_is_kept_and_a_mix_is_refused(file):
    assert read_trials(EVENT, file("result,status", "1,done", "2,redo")).status.tolist() == ["done", "redo"]
    with pytest.raises(IntakeError, match="row 2, column 'status': 'done' is not a status"):
        read_trials(EVENT, file("result,status", "1,done", "2,NT"))


def test_a_factor_may_be_named_status(file):
    event = simple_event(HIT_MISS, "probability = 0.8", more='[factors]\nstatus = { levels = ["pending", "NT"] }')
    assert len(read_trials(event, file("result,status", "1,pending", "0,NT"))) == 2
    assert len(read_trials(event, file("result,status,dynamo_status", "1,pending,", "0,NT,NT"))) == 1


def test_an_earlier_test_lends_only_its_valid_trials(file):
    rows = file("result,status", "hit,", "miss,NT", ",pending")
    text = (EXAMPLES / "interceptor" / "event.toml").read_text(encoding="utf-8")
    (outcome,) = load_event(EXAMPLES / "interceptor" / "event.toml").outcomes
    rows.write_text(rows.read_text().replace("result", outcome))
    event = load_event(file(text, "[earlier_tests]", f'lab = {{ file = "{rows.name}", weight = 0.5 }}'))
    assert event.earlier_rows["lab"][outcome].tolist() == [1]
