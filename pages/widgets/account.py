"""Who is signed in, for the header."""

from .basics import Children


def account_menu() -> Children:
    return None
