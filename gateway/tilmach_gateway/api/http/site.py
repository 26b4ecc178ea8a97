"""What the HTTP routes work with."""

from collections.abc import Sequence
from dataclasses import dataclass

from tilmach_common.errors import UnavailableError
from tilmach_common.rpc.server import Server
from tilmach_gateway.api.http.downloads import Downloads
from tilmach_gateway.api.http.intake import STARTING
from tilmach_gateway.api.keys import ApiKeys
from tilmach_gateway.api.switch import ModelSwitch
from tilmach_gateway.backends.remote import RemoteServices


@dataclass(frozen=True)
class Site:
    """The running gateway, as its HTTP routes see it."""

    translator: ModelSwitch
    keys: ApiKeys  # a server without any listens only on loopback
    examples: Sequence[str]
    server: Server
    downloads: Downloads

    @property
    def services(self) -> RemoteServices:
        return self.translator.services

    def check_loaded(self) -> None:
        if not self.server.loaded:
            raise UnavailableError(STARTING)
