"""How often a password may be guessed. The counts are in memory, so each process keeps its own."""

import logging
from collections.abc import Callable

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from dynamo_core.errors import DynamoError
from dynamo_core.service.accounts import folded

MINUTES = 5
FOR_A_NAME_AT_AN_ADDRESS, FOR_AN_ADDRESS, FOR_A_NAME = (parse(f"{most} per {MINUTES} minutes") for most in (5, 20, 30))


class ThrottledError(DynamoError):
    pass


class Throttle:
    """No one address can use up a name's guesses, and many cannot shut it out of an address that it has used before."""

    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._familiar: set[tuple[str, str]] = set()

    def attempt(self, name: str, address: str, sign_in: Callable[[], str | None]) -> str | None:
        limiter, name = self._limiter, ascii(folded(name)[:100])
        shared = [(FOR_AN_ADDRESS, address), (FOR_A_NAME, name)]
        allowed = (name, address) in self._familiar or all(limiter.test(limit, key) for limit, key in shared)
        # Counted beforehand, so that guesses sent together cannot all slip under the limit.
        if not (allowed and limiter.hit(FOR_A_NAME_AT_AN_ADDRESS, name, address)):
            raise ThrottledError(f"There have been too many wrong passwords. Wait {MINUTES} minutes, then try again.")
        if key := sign_in():
            limiter.clear(FOR_A_NAME_AT_AN_ADDRESS, name, address)
            self._familiar.add((name, address))
            return key
        logging.getLogger(__name__).warning("A sign-in from %r failed.", address)
        for limit, counted in shared:
            limiter.hit(limit, counted)
        return None
