"""What the HTTP routes work with."""

from collections.abc import Sequence
from dataclasses import dataclass

from tilmach_common.errors import UnavailableError
from tilmach_common.server import Server
from tilmach_gateway.api_keys import ApiKeys
from tilmach_gateway.corrections import Corrections
from tilmach_gateway.remote import RemoteServices
from tilmach_gateway.service import TranslatorService


@dataclass(frozen=True)
class Site:
    translator: TranslatorService
    services: RemoteServices
    corrections: Corrections
    keys: ApiKeys  # a server without any listens only on loopback
    examples: Sequence[str]
    server: Server

    def check_loaded(self) -> None:
        if not self.server.loaded:
            raise UnavailableError("the server is starting")
