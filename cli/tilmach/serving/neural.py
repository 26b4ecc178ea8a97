"""Loads the services that need PyTorch, which a model without them never imports."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from tilmach.extras import require_extra

if TYPE_CHECKING:
    from tilmach_lm.service import LmService
    from tilmach_seq2seq.service import Seq2seqService


def lm_service(models: Mapping[str, Path]) -> "LmService":
    require_extra("a neural language model", "neural", "safetensors", "torch")
    from tilmach_lm.service import LmService

    return LmService(models)


def seq2seq_service(model: Path) -> "Seq2seqService":
    require_extra("an attention model", "neural", "safetensors", "sentencepiece", "torch")
    from tilmach_seq2seq.service import Seq2seqService

    return Seq2seqService(model)
