"""Where Dynamo is served: which machines, names, proxies and websites it answers."""

import ipaddress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from flask import request

from dynamo_core.errors import DynamoError
from dynamo_core.roles import ForbiddenError
from dynamo_core.service.accounts import FIRST_ACCOUNT

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

NEEDS_ACCOUNTS = (
    "Dynamo has no accounts, and so no sign-in: it serves only the machine that it runs on. "
    f"To serve others, first run this there, on the same database: {FIRST_ACCOUNT}"
)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Site:
    public_url: str | None = None
    """What people type, as a browser gives it in `Origin`."""
    trusted_proxy: Address | None = None
    """Besides this machine."""

    @classmethod
    def of(cls, public_url: str | None, trusted_proxy: str | None) -> Self:
        origin, proxy = _origin(public_url or ""), _address(trusted_proxy)
        if public_url and not origin:
            raise DynamoError("The public URL must be like https://HOST or https://HOST:PORT, with no path after it.")
        if trusted_proxy and not (proxy and origin):
            raise DynamoError("The trusted proxy must be one IP address, and needs --public-url too.")
        return cls(origin, proxy)

    def check_alone(self) -> None:
        """With no accounts, the request must come straight from this machine, and from no other website."""
        # Unless told otherwise, nginx adds no header. It does speak HTTP/1.0, which no browser does.
        relayed = _proxied() or request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
        if relayed or not is_loopback(request.remote_addr) or not is_loopback(_host_name()):
            raise ForbiddenError(NEEDS_ACCOUNTS)
        self._check_origin()

    def check_shared(self) -> None:
        if not self._public() and (_proxied() or not (is_loopback(_host_name()) or _address(_host_name()))):
            raise ForbiddenError(
                "Dynamo does not answer to this name. Start it with --public-url, or DYNAMO_PUBLIC_URL, set to the "
                "address that people type. A proxy must pass the Host header on."
            )
        if _proxied() and not self._from_trusted_proxy():
            raise ForbiddenError("Dynamo does not know this proxy. Name it in --trusted-proxy or DYNAMO_TRUSTED_PROXY.")
        self._check_origin()

    def own_origin(self) -> str | None:
        return self.public_url if self._public() else _origin(f"{request.scheme}://{request.headers.get('Host')}")

    def client(self) -> str:
        """Only the last forwarded address is the proxy's own word. The others are the client's."""
        forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
        return forwarded if forwarded and self._from_trusted_proxy() else request.remote_addr or ""

    def _public(self) -> bool:
        scheme = urlsplit(self.public_url or "").scheme
        return bool(scheme) and _origin(f"{scheme}://{request.headers.get('Host')}") == self.public_url

    def _from_trusted_proxy(self) -> bool:
        named = self.trusted_proxy is not None and _address(request.remote_addr) == self.trusted_proxy
        return named or is_loopback(request.remote_addr)

    def _check_origin(self) -> None:
        own = self.own_origin()
        foreign_site = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        following_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        if request.headers.get("Origin", own) != own or (foreign_site and not following_link):
            raise ForbiddenError("Dynamo does not answer requests from other websites.")


def is_loopback(host: str | None) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _proxied() -> bool:
    return any(header in request.headers for header in _PROXY_HEADERS)


def _host_name() -> str | None:
    return urlsplit(_origin(f"http://{request.headers.get('Host', '')}") or "").hostname


def _address(text: str | None) -> Address | None:
    try:
        address = ipaddress.ip_address(text or "")
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _origin(url: str) -> str | None:
    """In lower case and without its usual port, or None if it is more or less than a scheme, a host and a port."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    more = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if more or not host or parts.scheme not in _USUAL_PORTS:
        return None
    place = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{place}" + ("" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}")
