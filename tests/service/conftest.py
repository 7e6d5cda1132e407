import pytest

from dynamo_core.service.ledger import Ledger
from tests.service.scored import Range


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """Makes events in one SQLite file. The random test covers PostgreSQL."""
    opened = Ledger(str(tmp_path_factory.mktemp("scoring") / "dynamo.sqlite"))
    yield lambda **settings: Range(opened, f"e{len(opened.events())}", **settings)
    opened.close()
