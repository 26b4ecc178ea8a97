"""Where a server listens."""

import ipaddress
from dataclasses import dataclass

from tilmach_common.errors import UnavailableError


@dataclass(frozen=True)
class Address:
    """A host and a port."""

    host: str
    port: int  # 0 takes any free port

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def in_use(self) -> UnavailableError:
        return UnavailableError(
            f"cannot listen on {self}: the port is in use, or the host is not this machine"
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
