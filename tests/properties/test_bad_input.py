"""A few seeds of each target. `python -m benchmarks.fuzz` tries thousands."""

import pytest

from dynamo_core.service.workspace import Workspace
from dynamo_core.web import create_app
from tests.properties import targets


@pytest.mark.parametrize("target", [targets.trial_file, targets.event_file, targets.sample_file])
def test_a_spoilt_file_gives_a_result_or_a_reason(target):
    for seed in range(25):
        target(seed)


def test_a_spoilt_request_is_stored_whole_or_refused(tmp_path):
    workspace = Workspace(str(tmp_path / "api.sqlite"))
    client = create_app(workspace).server.test_client()
    for seed in range(20, 40):
        targets.posting(workspace, client, seed)
    assert 1 < workspace.ledger.revision("generator-1") < 21
    workspace.ledger.close()
