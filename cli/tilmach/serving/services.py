"""The services that a model needs, and the commands that run them."""

from pathlib import Path

from tilmach_common.extras import has_extra
from tilmach_common.media import RECOGNIZER
from tilmach_common.model.manifest import Manifest
from tilmach_gateway.backends.protocols import COMBINER, SEGMENTER


def own_services(model: Path, manifest: Manifest) -> dict[str, tuple[list[str], str]]:
    """By name: the words after `tilmach serve`, and the gateway's option less its address.

    The lm service is not among them, since all models share one.
    """
    where, pair = f"--model={model}", manifest.pair
    names = [SEGMENTER, COMBINER, RECOGNIZER] if has_extra("recognizer") else [SEGMENTER, COMBINER]
    services = {name: ([name, where], f"--{name}={pair}@") for name in names}
    for name, system in manifest.systems.items():
        services[system.service] = (
            ["decoder", f"--system={name}", where],
            f"--decoder={pair}@{name}=",
        )
    return services
