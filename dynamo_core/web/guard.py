"""There is no sign-in, so only this machine is served, and no other website may use its browser to get in."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from flask import Flask, Response, g, request

from dynamo_core.roles import Person, Role

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def install_guard(server: Flask, script_hashes: Sequence[str], owner: str) -> None:
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )

    def refuse() -> Response | None:
        g.person, reason = Person(owner, Role.ADMIN), _objection()
        return Response(reason, 403, mimetype="text/plain") if reason else None

    def harden(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response

    server.before_request_funcs.setdefault(None, []).insert(0, refuse)
    server.after_request(harden)


def _objection() -> str | None:
    if not is_loopback(request.remote_addr) or any(header in request.headers for header in _PROXY_HEADERS):
        return "Dynamo has no sign-in, so it serves only the machine that it runs on."
    host = request.headers.get("Host", "")
    try:
        named = urlsplit(f"//{host}").hostname
    except ValueError:
        named = None
    if "@" in host or not is_loopback(named):
        return "Dynamo answers only to localhost and 127.0.0.1."
    own = f"{request.scheme}://{host}"
    foreign_site = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    following_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    if request.headers.get("Origin", own) != own or (foreign_site and not following_link):
        return "Dynamo does not answer requests from other websites."
    return None
