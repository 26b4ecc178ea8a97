"""What the HTTP routes work with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tilmach_common.errors import UnavailableError
from tilmach_gateway.api_keys import ApiKeys
from tilmach_gateway.corrections import Corrections
from tilmach_gateway.remote import RemoteServices
from tilmach_gateway.service import TranslatorService


@dataclass(frozen=True)
class Site:
    translator: TranslatorService
    services: RemoteServices
    corrections: Corrections
    keys: ApiKeys
    examples: Sequence[str]
    loopback: bool  # whether only this machine can reach it
    serving: Callable[[], bool]

    @property
    def takes_corrections(self) -> bool:
        return bool(self.keys) or self.loopback

    def check_serving(self) -> None:
        if not self.serving():
            raise UnavailableError("the server is starting or stopping")
