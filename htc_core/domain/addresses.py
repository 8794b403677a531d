"""Where a server listens, and by which names it is called."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from htc_core.domain.errors import UserError, clipped


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def host_name(address: str) -> str:
    """Of a URL or a Host header, in lower case. It is empty where there is none."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def allowed_names(addresses: Iterable[str]) -> list[str]:
    """The host names in what a user gave, which may also be URLs or bare IPv6 addresses."""
    names = []
    for address in addresses:
        name = host_name(address) or host_name(f"[{address}]")
        if not name or "," in name or " " in name:
            raise UserError(f"{clipped(address)!r} is not a host's name. Give one such as lens.example.org.")
        names.append(name)
    return names


def reachable(host: str) -> str:
    """The name by which this machine reaches a server that listens on `host`."""
    return "localhost" if host in ("0.0.0.0", "::") else host


def http_url(host: str, port: int) -> str:
    name = reachable(host)
    return f"http://{f'[{name}]' if ':' in name else name}:{port}"
