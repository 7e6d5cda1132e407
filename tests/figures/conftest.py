import pytest

from dynamo_core import assess, load_event, read_trials
from dynamo_core.paths import EXAMPLES


@pytest.fixture(scope="session")
def event():
    return load_event(EXAMPLES / "radar" / "event.toml")


@pytest.fixture(scope="session")
def trials(event):
    return read_trials(event, EXAMPLES / "radar" / "trials.csv")


@pytest.fixture(scope="session")
def assessment(event, trials):
    return assess(event, trials)
