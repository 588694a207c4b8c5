"""What the operator of a service chooses."""

import re
from dataclasses import dataclass

from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.checks import check, check_range

_HOST_NAME = r"(?:[\w.-]+|\[[\da-fA-F:.]+\])"


@dataclass(frozen=True)
class ServiceSettings:
    """`bidaf serve --help` describes each."""

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = None
    allowed_origins: tuple[str, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    threads: int | None = None
    max_queue: int = 128
    max_body_mb: float = 2.0
    client_timeout: float = 20.0

    def __post_init__(self) -> None:
        # To a socket, an empty address means every interface.
        check(self, ["host"], bool(self.host.strip()), "an address, such as 127.0.0.1")
        check_range(self, ["max_body_mb", "client_timeout"], 0.001)
        if self.token is not None and not re.fullmatch("[!-~]+", self.token):
            raise BiDAFError("The token must be ASCII letters, digits or punctuation, with no spaces.")
        for origin in self.allowed_origins:
            if not re.fullmatch(rf"[a-zA-Z][\w+.-]*://{_HOST_NAME}(:\d+)?/?", origin, re.ASCII):
                raise BiDAFError(f"{origin!r} is not an origin. Write one as https://example.org, with no path.")
        for name in self.allowed_hosts:
            if not re.fullmatch(_HOST_NAME, name, re.ASCII):
                raise BiDAFError(f"{name!r} is not a host name. Write one as example.org, with no scheme or port.")

    @property
    def max_body_bytes(self) -> int:
        return round(self.max_body_mb * 1_000_000)

    @property
    def origins(self) -> list[str]:
        """The allowed origins as a browser writes them: in lower case, with no slash or default port."""
        lowered = (origin.lower().rstrip("/") for origin in self.allowed_origins)
        return [origin.removesuffix(":443" if origin.startswith("https:") else ":80") for origin in lowered]
