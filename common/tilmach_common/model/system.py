"""A system is one voter of a model."""

from dataclasses import dataclass

from tilmach_common.errors import ModelError

# The engines.
PHRASE_BASED, SEQ2SEQ, PRETRAINED, CHAT = "phrase-based", "seq2seq", "pretrained", "chat"
# The granularities. A system writes words, morphemes or subwords, and the vote is on words.
WORD, STEM, MORPHEME, SUBWORD, CHARACTER = "word", "stem", "morpheme", "subword", "character"


@dataclass(frozen=True)
class System:
    """What the manifest says of one voter. Nothing is inferred from its name."""

    name: str
    engine: str  # the code that trains and runs it
    reads: str  # the granularity of its input
    can_score: bool = False  # whether it can score other systems' translations
    rank: int = 0  # by dev BLEU, from 0; the best system answers when the vote cannot
    writes: str = WORD  # the granularity of its search; it joins pieces before it answers

    @property
    def is_outside(self) -> bool:
        """Whether it was made elsewhere, and so reads plain text and knows more than the memory."""
        return self.engine in (PRETRAINED, CHAT)

    @property
    def service(self) -> str:
        """Its name in health checks, logs and replies."""
        return f"decoder-{self.name}"

    def check_name(self, wanted: str) -> None:
        """Refuses a call that is meant for another system."""
        if wanted and wanted != self.name:
            raise ModelError(f"the call is for another system; this is {self.name}")
