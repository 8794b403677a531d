"""Who may call the server."""

import base64
import hmac
from collections.abc import Iterable
from contextlib import suppress

from htc_core.domain.addresses import allowed_names, host_name, is_loopback
from htc_core.domain.errors import UserError

TOKEN = "HTC_TOKEN"


class Access:
    def __init__(self, host: str, token: str = "", other_hosts: Iterable[str] = ()) -> None:
        self.token = token.strip().encode(errors="surrogateescape")
        if not self.token and not is_loopback(host):
            raise UserError(
                f"Listening on {host or 'every interface'} needs a token. Set {TOKEN} to a long random text, "
                "or listen on 127.0.0.1."
            )
        self._other_hosts = allowed_names(other_hosts)
        self._any_host = not is_loopback(host) and not self._other_hosts  # the token guards it

    def knows_host(self, header: str) -> bool:
        """A web page can point its own name at 127.0.0.1, and then read the answers, unless this says no."""
        name = host_name(header)
        return self._any_host or is_loopback(name) or name in self._other_hosts

    def admits(self, authorization: str) -> bool:
        """The token comes as a bearer's, or as the password of basic authentication."""
        scheme, _, given = authorization.partition(" ")
        offered = b""
        if scheme.lower() == "bearer":
            offered = given.strip().encode("latin-1")
        elif scheme.lower() == "basic":
            with suppress(ValueError):
                offered = base64.b64decode(given).partition(b":")[2]
        return not self.token or hmac.compare_digest(offered, self.token)
