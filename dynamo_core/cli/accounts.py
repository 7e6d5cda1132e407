"""The commands that manage accounts and tokens. Whoever can open the database may use them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dynamo_core.errors import DynamoError

from .options import Database, opened

if TYPE_CHECKING:
    from dynamo_core.service.accounts import Accounts

commands = typer.Typer()
accounts = typer.Typer(help="Manage who may sign in.", no_args_is_help=True)
tokens = typer.Typer(help="Manage the tokens that programs use for the API.", no_args_is_help=True)
commands.add_typer(accounts, name="accounts")
commands.add_typer(tokens, name="tokens")

Name = Annotated[str, typer.Argument(metavar="NAME")]
AccountRole = Literal["viewer", "analyst", "director", "admin"]


@accounts.command("add")
def add_account(
    name: Name,
    role: Annotated[AccountRole | None, typer.Option(help="Default: admin for the first account, then viewer.")] = None,
    db: Database = None,
) -> None:
    """Add an account. Its password is asked for, or read from standard input."""
    from dynamo_core.roles import Role

    with _accounts(db) as known:
        first = not known.exist()
        print(known.add(name, Role.named(role or ("admin" if first else "viewer")), _password()))
    if first:
        print("From now on, everyone must sign in to this database's dashboard, on this machine too.")


@accounts.command("list")
def list_accounts(db: Database = None) -> None:
    """List the accounts."""
    from dynamo_core.service.accounts import FIRST_ACCOUNT, accounts_table

    from .terminal import show

    with _accounts(db) as known:
        show(accounts_table(known.all()) if known.exist() else f"There are no accounts. Add one with: {FIRST_ACCOUNT}")


@accounts.command("role")
def set_role(name: Name, role: Annotated[AccountRole, typer.Argument()], db: Database = None) -> None:
    """Change an account's role."""
    from dynamo_core.roles import Role

    with _accounts(db) as known:
        print(known.set_role(name, Role.named(role)))


@accounts.command("password")
def set_password(name: Name, db: Database = None) -> None:
    """Set a new password, which ends the account's sessions and tokens."""
    with _accounts(db) as known:
        print(known.set_password(name, _password()))


@accounts.command()
def disable(name: Name, db: Database = None) -> None:
    """Shut an account out, with its sessions and tokens."""
    with _accounts(db) as known:
        print(known.disable(name))


@accounts.command()
def enable(name: Name, db: Database = None) -> None:
    """Let a disabled account sign in again."""
    with _accounts(db) as known:
        print(known.enable(name))


@tokens.command("add")
def add_token(
    name: Name,
    account: Annotated[str, typer.Option(metavar="NAME", help="The account that answers for it.")],
    role: Annotated[Literal["viewer", "analyst"], typer.Option(help="An analyst may post trials.")] = "viewer",
    db: Database = None,
) -> None:
    """Make a token, and print it this once. Its name is the author of what it posts."""
    from dynamo_core.roles import Role

    with _accounts(db) as known:
        print(known.add_token(name, Role.named(role), account))
    print("Keep this token now: it cannot be shown again.", file=sys.stderr)


@tokens.command("list")
def list_tokens(db: Database = None) -> None:
    """List the tokens, with their last use."""
    from dynamo_core.service.accounts import tokens_table

    from .terminal import show

    with _accounts(db) as known:
        show(tokens_table(listed) if (listed := known.tokens()) else "There are no tokens.")


@tokens.command()
def revoke(name: Name, db: Database = None) -> None:
    """End a token at once."""
    with _accounts(db) as known:
        print(known.revoke_token(name))


@contextmanager
def _accounts(db: str | None) -> Iterator["Accounts"]:
    from dynamo_core.service.accounts import Accounts

    with opened(db) as workspace:
        yield Accounts(workspace.ledger)


def _password() -> str:
    """Never an argument, which other users and the shell's history could read."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise DynamoError("The password on standard input is not UTF-8. Type it at the prompt instead.") from None
