"""The services that a model needs, and the commands that run them."""

from pathlib import Path

from tilmach_common.manifest import SEQ2SEQ, Manifest
from tilmach_gateway.backends import COMBINER, SEGMENTER, decoder_name


def own_services(model: Path, manifest: Manifest) -> dict[str, tuple[list[str], str]]:
    """By name: the words after `tilmach serve`, and the gateway's option less its address.

    The lm service is not among them, since all models share one.
    """
    where, pair = f"--model={model}", manifest.pair
    services = {name: ([name, where], f"--{name}={pair}@") for name in (SEGMENTER, COMBINER)}
    for system in manifest.systems:
        words = [SEQ2SEQ] if system == SEQ2SEQ else ["decoder", f"--system={system}"]
        services[decoder_name(system)] = [*words, where], f"--decoder={pair}@{system}="
    return services
