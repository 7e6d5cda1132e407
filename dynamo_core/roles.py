"""Who may do what. Every page, callback and route declares the least role that it needs; `web/guard.py` enforces it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from flask import g

from .errors import DynamoError

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Role(IntEnum):
    """Each may do all that the ones before it may."""

    ANYONE = 0
    VIEWER = 1
    ANALYST = 2
    DIRECTOR = 3
    ADMIN = 4

    def __str__(self) -> str:
        return self.name.lower()

    @classmethod
    def named(cls, name: str) -> "Role":
        if name.upper() not in cls.__members__:
            raise DynamoError(f"There is no role {name!r}.")
        return cls[name.upper()]


ACCOUNT_ROLES = {
    Role.VIEWER: "reads every event",
    Role.ANALYST: "also uploads and scores trials",
    Role.DIRECTOR: "also defines events and decides",
    Role.ADMIN: "also manages accounts and tokens",
}
TOKEN_ROLES = {Role.VIEWER: "reads trials and assessments", Role.ANALYST: "also posts trials"}


@dataclass(frozen=True)
class Person:
    name: str
    role: Role

    def require(self, role: Role) -> None:
        if self.role < role:
            raise ForbiddenError(f"This needs the role of {role}, and yours is {self.role}. Nothing was changed.")


class ForbiddenError(DynamoError):
    pass


def needs(role: Role) -> Callable[[Handler], Handler]:
    """Goes between a callback or route and its own decorator."""

    def declare(handler: Handler) -> Handler:
        handler.role = role  # type: ignore[attr-defined]
        return handler

    return declare


def role_of(handler: object) -> Role | None:
    role: Role | None = getattr(handler, "role", None)
    return role


def signed_in() -> bool:
    """False where there are no accounts, and the visitor is whoever runs Dynamo."""
    return bool(g.get("signed_in"))


def visitor() -> Person:
    """Whoever made the request being served, as the guard found them."""
    person: Person = g.person
    return person
