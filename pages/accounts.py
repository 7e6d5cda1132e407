"""Accounts and tokens."""

from collections.abc import Callable, Mapping
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from dynamo_core.errors import DynamoError
from dynamo_core.roles import ACCOUNT_ROLES, TOKEN_ROLES, Role, needs, signed_in, visitor
from dynamo_core.service.accounts import SHORTEST_PASSWORD, Account, Accounts, Token, when
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, attributes, button, card, clicked, field, notice

PATH, TITLE, ROLE = "accounts", "Accounts", Role.ADMIN
CHANGED = Input("accounts-said", "children")


def layout(_subject: str) -> Children:
    if not signed_in():
        return _first_account()
    adding = card(
        "Add an account",
        field("Name", _text("account-name")),
        field("First password", _secret("account-password"), f"At least {SHORTEST_PASSWORD} characters."),
        _roles("account-role", ACCOUNT_ROLES),
        button("Add account", "account-add", "primary"),
        style="stack",
    )
    making = card(
        "Make a token",
        field("Token name", _text("token-name"), "The history shows it as the author of what it posts."),
        field(
            "Account that answers for it",
            dcc.Dropdown([visitor().name], visitor().name, id="token-account", clearable=False),
            "Disabling that account, or changing its password, revokes the token.",
        ),
        _roles("token-role", TOKEN_ROLES),
        button("Make token", "token-add", "primary"),
        style="stack",
    )
    people = card("Who may sign in", html.Div(id="account-list"))
    programs = card("Tokens for programs", html.Div(id="token-made"), html.Div(id="token-list"), style="stack")
    return html.Div(
        [
            html.Div([html.H1("Accounts and tokens"), html.Div(id="accounts-said")], className="accounts-head"),
            people,
            adding,
            programs,
            making,
            html.Div(_editor(), id="account-editor", className="overlay", hidden=True),
        ],
        className="split accounts",
    )


def register(app: Dash, workspace: Workspace) -> None:
    accounts = Accounts(workspace.ledger)
    _register_first(app, accounts)
    _register_accounts(app, accounts)
    _register_tokens(app, accounts)

    @app.callback(
        Output("account-list", "children"),
        Output("token-list", "children"),
        Output("token-account", "options"),
        CHANGED,
    )
    @needs(Role.ADMIN)
    def show(_said: Children) -> tuple[Children, Children, list[str]]:
        known, tokens = accounts.all(), sorted(accounts.tokens(), key=lambda token: bool(token.revoked))
        none = html.P("None yet. A token lets instrumentation post trials, or a tool read results.", className="muted")
        owners = [account.name for account in known if not account.disabled]
        return list(map(_account_item, known)), list(map(_token_item, tokens)) or none, owners


def _register_first(app: Dash, accounts: Accounts) -> None:
    @app.callback(
        Output("first-said", "children"),
        Input("first-add", "n_clicks"),
        Input("first-again", "n_submit"),
        *(State(f"first-{part}", "value") for part in ("name", "password", "again")),
        prevent_initial_call=True,
    )
    @needs(Role.ADMIN)
    def add_first(_clicks: int, _submits: int, name: str, password: str, again: str) -> Children:
        if not clicked(ctx.triggered_id or ""):
            return no_update
        if password != again:
            return notice("The two passwords differ. Nothing was added.", "error")
        return _tried(lambda: f"{accounts.add(name, Role.ADMIN, password)} Now sign in.")


def _register_accounts(app: Dash, accounts: Accounts) -> None:
    @app.callback(
        Input("account-add", "n_clicks"),
        Input("account-password", "n_submit"),
        *(State(f"account-{part}", "value") for part in ("name", "password", "role")),
        prevent_initial_call=True,
    )
    @needs(Role.ADMIN)
    def add_account(_clicks: int, _submits: int, name: str, password: str, role: str) -> None:
        def add() -> str:
            done = accounts.add(name, Role.named(role), password)
            _clear("account-name", "account-password")
            return f"{done} They can change the password from the menu at the top right."

        if clicked(ctx.triggered_id or ""):
            _say(_tried(add))

    @app.callback(Input({"type": "account-edit", "name": ALL}, "n_clicks"), prevent_initial_call=True)
    @needs(Role.ADMIN)
    def open_editor(_clicks: list[int]) -> None:
        if source := clicked("account-edit"):
            account = next(account for account in accounts.all() if account.name == source["name"])
            held = [token.name for token in accounts.tokens() if token.account == account.name and not token.revoked]
            set_props("account-editor", {"children": _editor(account, held), "hidden": False})

    @app.callback(
        *(Input(f"edit-{action}", "n_clicks") for action in ("close", "set-role", "set-password", "switch")),
        *(State(f"edit-{part}", "value") for part in ("role", "password")),
        State("edit-account", "data"),
        prevent_initial_call=True,
    )
    @needs(Role.ADMIN)
    def edit_account(*values: Any) -> None:
        role, password, (name, disabled) = values[-3:]
        actions = {
            "edit-set-role": lambda: accounts.set_role(name, Role.named(role)),
            "edit-set-password": lambda: accounts.set_password(name, password),
            "edit-switch": lambda: accounts.enable(name) if disabled else accounts.disable(name),
        }
        if not (source := clicked(ctx.triggered_id or "")):
            return
        try:
            if source in actions:
                _say(notice(actions[source](), "success"))
            set_props("account-editor", {"children": _editor(), "hidden": True})
        except DynamoError as error:
            set_props("edit-said", {"children": notice(str(error), "error")})


def _register_tokens(app: Dash, accounts: Accounts) -> None:
    @app.callback(
        Input("token-add", "n_clicks"),
        *(State(f"token-{part}", "value") for part in ("name", "account", "role")),
        prevent_initial_call=True,
    )
    @needs(Role.ADMIN)
    def add_token(_clicks: int, name: str, account: str, role: str) -> None:
        def add() -> str:
            secret = html.Code(accounts.add_token(name, Role.named(role), account), id="token-secret")
            shown = [html.Strong(f"Copy the token for {name} now: it cannot be shown again."), secret]
            set_props("token-made", {"children": notice(shown)})
            _clear("token-name")
            return f"Made the token {name}."

        if clicked("token-add"):
            _say(_tried(add))

    @app.callback(Input({"type": "token-revoke", "name": ALL}, "submit_n_clicks"), prevent_initial_call=True)
    @needs(Role.ADMIN)
    def revoke_token(_clicks: list[int]) -> None:
        if source := clicked("token-revoke"):
            set_props("token-made", {"children": None})
            _say(_tried(lambda: accounts.revoke_token(source["name"])))


def _first_account() -> Children:
    consequences: list[Children] = [
        "Everyone must sign in from then on, you included. This cannot be undone.",
        "You are the admin, and add the others here: viewers, analysts and directors.",
        "Programs that use the API need a token, also made here.",
        ["Other machines can then be served, with ", html.Code("dynamo serve --host"), " or behind a proxy."],
    ]
    return html.Div(
        [
            html.H1("Only this machine can use Dynamo"),
            html.P("There are no accounts, so nobody signs in. If you work alone, that is all you need."),
            card(
                "To share it, make the first account",
                html.Ul([html.Li(text) for text in consequences]),
                field("Name", _text("first-name"), "The history of each event shows it."),
                field("Password", _secret("first-password"), f"At least {SHORTEST_PASSWORD} characters."),
                field("Password again", _secret("first-again")),
                html.Div(id="first-said"),
                button("Make the admin account", "first-add", "primary"),
                html.Small(["A lost password is reset on this machine: ", html.Code("dynamo accounts password NAME")]),
                style="stack",
            ),
        ],
        className="stack accounts first",
    )


def _editor(account: Account | None = None, held: list[str] | None = None) -> Children:
    if account is None:
        return None
    ends = "ends their sessions" + (f", and revokes their tokens: {', '.join(held)}" if held else "")
    parts = [
        dcc.Store(id="edit-account", data=[account.name, account.disabled]),
        html.Div([html.H2(account.name), button("Close", "edit-close", "close")], className="card-head"),
        html.Div(id="edit-said"),
        _roles("edit-role", ACCOUNT_ROLES, account.role),
        button("Change role", "edit-set-role"),
        field("New password", _secret("edit-password", autoFocus=True), f"Setting one, or disabling, {ends}."),
        html.Div(
            [
                button("Set password", "edit-set-password"),
                button("Enable account" if account.disabled else "Disable account", "edit-switch"),
            ],
            className="row",
        ),
    ]
    return html.Div(parts, className="dialog stack", role="dialog", **attributes(aria_label=f"Change {account.name}"))


def _account_item(account: Account) -> Children:
    you = " (you)" if account.name == visitor().name else ""
    state = f"{account.role}{', disabled' if account.disabled else ''} · last sign-in: {when(account.signed_in)}"
    identity = {"type": "account-edit", "name": account.name}
    change = button("Change…", identity, **attributes(aria_label=f"Change {account.name}"))
    return _item(account.name + you, state, change, ended=account.disabled)


def _token_item(token: Token) -> Children:
    state = f"{token.role} · of {token.account} · last use: {when(token.used)}"
    if token.revoked:
        return _item(token.name, f"{state} · revoked {when(token.revoked)}", None, ended=True)
    revoke = dcc.ConfirmDialogProvider(
        html.Button("Revoke", className="button", **attributes(aria_label=f"Revoke {token.name}")),
        id={"type": "token-revoke", "name": token.name},
        message=f"Revoke {token.name}? Whatever uses it stops working at once.",
    )
    return _item(token.name, state, revoke, ended=False)


def _item(name: str, state: str, action: Children, *, ended: bool) -> Children:
    return html.Div(
        [html.Div([html.Strong(name), html.Small(state)]), action], className="item ended" if ended else "item"
    )


def _roles(identity: str, roles: Mapping[Role, str], chosen: str = str(Role.VIEWER)) -> Children:
    options: Any = [{"label": f"{str(role).capitalize()}: {may}", "value": str(role)} for role, may in roles.items()]
    return html.Fieldset([html.Legend("Role"), dcc.RadioItems(options, chosen, id=identity)])


def _text(identity: str) -> dcc.Input:
    return dcc.Input(id=identity, value="", autoComplete="off", spellCheck=False)


def _secret(identity: str, **settings: Any) -> dcc.Input:
    return dcc.Input(id=identity, value="", type="password", autoComplete="new-password", **settings)


def _tried(action: Callable[[], str]) -> Children:
    try:
        return notice(action(), "success")
    except DynamoError as error:
        return notice(str(error), "error")


def _say(outcome: Children) -> None:
    set_props("accounts-said", {"children": outcome})


def _clear(*identities: str) -> None:
    for identity in identities:
        set_props(identity, {"value": ""})
