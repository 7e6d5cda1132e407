import pytest
from argon2 import PasswordHasher, profiles

from dynamo_core.intake import open_definition
from dynamo_core.paths import EXAMPLES
from dynamo_core.roles import ACCOUNT_ROLES
from dynamo_core.service.accounts import Accounts
from dynamo_core.service.workspace import Workspace
from dynamo_core.web import create_app
from tests.web.people import PASSWORD


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr("dynamo_core.service.accounts.HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace(str(tmp_path / "web.sqlite"))
    opened.ledger.create("e", *open_definition(EXAMPLES / "battery" / "event.toml"), "test")
    yield opened
    opened.ledger.close()


@pytest.fixture
def app(workspace):
    return create_app(workspace)


@pytest.fixture
def client(app):
    """It opens no socket: addresses in these tests are only text in a request."""
    return app.server.test_client()


@pytest.fixture
def accounts(workspace):
    """One for each role, named after it. The app does not share this object, as another process would not."""
    known = Accounts(workspace.ledger)
    for role in reversed(ACCOUNT_ROLES):
        known.add(str(role), role, PASSWORD)
    return known
