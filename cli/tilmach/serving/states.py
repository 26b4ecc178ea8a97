"""Where a served model's corrections are kept."""

from collections.abc import Sequence
from pathlib import Path

from tilmach.serving.options import GatewayOptions


def state_of(model: Path, served: Sequence[Path], options: GatewayOptions) -> Path:
    """Also takes in any corrections that the model has elsewhere."""
    from tilmach_gateway.memory.state import open_corrections

    return options.state or open_corrections(model, served_with=served).path.parent
