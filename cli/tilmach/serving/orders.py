"""What the supervisor and its processes say to each other, in lines on their standard streams.

A service may be sent the port for its metrics. The gateway is sent a Lineup when it starts, and
another for each new model. It answers that with MOVED and later DRAINED, or with why it refuses.
"""

from typing import Self

import msgspec

MOVED = "moved"  # new calls go to the new services
DRAINED = "drained"  # no call uses the old ones any more


class Lineup(msgspec.Struct):
    """The models that a gateway is to serve, and where their services are."""

    models: list[str]
    states: list[str]  # where each model's corrections are; a URL may hold a password
    links: dict[str, list[str]]  # the values of the gateway's options, such as --decoder

    @classmethod
    def parse(cls, line: str) -> Self:
        return msgspec.json.decode(line, type=cls)
