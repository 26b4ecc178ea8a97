import sys
from pathlib import Path
from typing import Annotated

import typer

from tilmach_common.errors import InvalidInputError


def corrections(
    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The served model.")] = None,
    state: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Or the gateway's --state.")
    ] = None,
) -> None:
    """Print the corrections that users sent, as TMX for the next training."""
    from tilmach_gateway.memory.corrections import Corrections, default_state

    folder = state or (model and default_state(model))
    if not folder:
        raise InvalidInputError("give --model or --state")
    if not folder.is_dir():
        raise InvalidInputError(f"there are no corrections: {folder} does not exist")
    sys.stdout.buffer.write(Corrections(folder).to_tmx())
