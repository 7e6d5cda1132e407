import pytest

from dynamo_core.service.ledger import Ledger
from dynamo_core.service.setup.draft import Draft
from pages.setup.sitting import Progress, Sitting


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    opened = Ledger(str(tmp_path_factory.mktemp("setup") / "events.sqlite"))
    yield opened
    opened.close()


@pytest.fixture
def sitting(ledger):
    return Sitting(ledger, "", Draft(), Progress())
