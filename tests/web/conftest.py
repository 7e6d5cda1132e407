import pytest

from dynamo_core.intake import open_definition
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.workspace import Workspace
from dynamo_core.web import create_app


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace(str(tmp_path / "web.sqlite"))
    opened.ledger.create("e", *open_definition(EXAMPLES / "battery" / "event.toml"), "test")
    yield opened
    opened.ledger.close()


@pytest.fixture
def client(workspace):
    """It opens no socket: addresses in these tests are only text in a request."""
    return create_app(workspace).server.test_client()
