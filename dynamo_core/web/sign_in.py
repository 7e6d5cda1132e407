"""Signing in and out, and changing one's own password: plain forms, which work before Dash has loaded."""

import re
from functools import partial

from flask import Blueprint, make_response, redirect, render_template, request
from flask_wtf.csrf import generate_csrf
from werkzeug.wrappers import Response

from dynamo_core.errors import DynamoError
from dynamo_core.roles import Role, needs, signed_in, visitor
from dynamo_core.service.accounts import SHORTEST_PASSWORD, Accounts, check_password

from . import cookies
from .responses import blueprint
from .site import Site
from .throttle import Throttle, ThrottledError

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# Browsers read // and /\ as another host, and drop tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?!/)[\w\-./@%?&=+,:~!*'()]*", re.ASCII)


def sign_in_routes(accounts: Accounts, site: Site) -> Blueprint:
    routes, throttle = blueprint("sign_in"), Throttle()

    def new_session(name: str, password: str) -> str | None:
        return throttle.attempt(name, site.client(), partial(accounts.sign_in, name, password))

    def replace_session(key: str, response: Response) -> Response:
        if earlier := cookies.session_key():
            accounts.sign_out(earlier)
        cookies.start_session(key, response)
        return response

    @routes.route("/sign-in", methods=["GET", "POST"])
    @needs(Role.ANYONE)
    def sign_in() -> Response:
        wanted = request.args.get("next", "")
        onward = redirect(wanted if _OWN_PATH.fullmatch(wanted) else "/", 303)
        if not accounts.exist():
            return onward
        if request.method != "POST":
            # Signing in on one tab has done so for the others.
            return onward if accounts.of_session(cookies.session_key() or "") else _page("sign-in.html")
        request.max_content_length = cookies.LARGEST_FORM
        name = request.form.get("name", "")
        try:
            cookies.check_csrf_token()
            if (key := new_session(name, request.form.get("password", ""))) is None:
                raise DynamoError("The name or the password is wrong, or the account is disabled.")
        except DynamoError as error:
            return _page("sign-in.html", error, name=name)
        return replace_session(key, onward)

    @routes.post("/sign-out")
    @needs(Role.VIEWER)
    def sign_out() -> Response:
        accounts.sign_out(cookies.session_key() or "")
        cookies.end_session(response := redirect("/sign-in", 303))
        response.headers["Clear-Site-Data"] = '"storage"'  # an unsaved draft of an event is kept in the browser
        return response

    @routes.route("/password", methods=["GET", "POST"])
    @needs(Role.VIEWER)
    def password() -> Response:
        if not signed_in():
            return redirect("/accounts", 303)
        name = visitor().name
        held = [token.name for token in accounts.tokens() if token.account == name and not token.revoked]
        page = partial(_page, "password.html", name=name, tokens=held, shortest=SHORTEST_PASSWORD)
        if request.method != "POST":
            return page(changed="changed" in request.args)
        current, new, again = (request.form.get(field, "") for field in ("current", "new", "again"))
        try:
            if new != again:
                raise DynamoError("The two new passwords differ. Nothing was changed.")
            check_password(new)
            if new_session(name, current) is None:
                raise DynamoError("The current password is wrong. Nothing was changed.")
            accounts.set_password(name, new)
        except DynamoError as error:
            return page(error)
        return replace_session(accounts.sign_in(name, new) or "", redirect("/password?changed", 303))

    return routes


def _page(template: str, error: DynamoError | None = None, **values: object) -> Response:
    status = 200 if error is None else 429 if isinstance(error, ThrottledError) else 403
    text = render_template(template, error=error, csrf_token=generate_csrf(), **values)
    return make_response(text, status, {"Content-Security-Policy": POLICY})
