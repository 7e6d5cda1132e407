"""Who is signed in, for the header."""

from dash import html
from flask_wtf.csrf import generate_csrf

from dynamo_core.roles import ACCOUNT_ROLES, signed_in, visitor

from .basics import Children, attributes


def account_menu() -> Children:
    if not signed_in():
        return None
    name, role = visitor().name, visitor().role
    label = f"Signed in as {name}, {role}"
    sign_out = html.Button("Sign out", name="csrf_token", value=generate_csrf(), className="button")
    menu = [
        html.Strong(name),
        html.Small(f"{str(role).capitalize()}: {ACCOUNT_ROLES[role].removeprefix('also ')}"),
        html.A("Change password", href="/password"),
        html.Form(sign_out, action="/sign-out", method="post"),
    ]
    return html.Details(
        [html.Summary(name[:2], title=label, **attributes(aria_label=label)), html.Div(menu, className="card")],
        className="account",
    )
