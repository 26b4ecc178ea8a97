"""What a recognizer is made of. It needs no extra, so the command line can name its options."""

from dataclasses import dataclass
from pathlib import Path

from tilmach_common.model.storage import StoredSettings

# Within the folder of a reader or of a speech model.
WEIGHTS, ALPHABET, NGRAMS = "weights.safetensors", "alphabet.json", "ngrams"
GRAPH, NETWORK, CAPITALS = "network.onnx", "network", "capitals.json"


@dataclass(frozen=True)
class SearchSettings:
    """The options of the prefix beam search. native/src/recognizer/prefix_search.h has each."""

    width: int
    lm_weight: float
    label_bonus: float
    threshold: float
    term_bonus: float = 0.0
    lm_floor: float = -11.0


@dataclass(frozen=True)
class ReaderSettings(StoredSettings):
    """How a reader of pictures is run, and how well it read its held-out pages."""

    is_right_to_left: bool
    stretch: float  # of a line's width, so that a character gets about three frames
    search: SearchSettings
    error_rate: float
    tesseract_error_rate: float | None  # if it was installed

    @property
    def prefers_tesseract(self) -> bool:
        return self.tesseract_error_rate is not None and self.tesseract_error_rate < self.error_rate


@dataclass(frozen=True)
class SpeechSettings(StoredSettings):
    """How a speech model is run."""

    name: str  # of the pretrained model, for people
    normalises: bool  # whether its input has a mean of 0 and a variance of 1
    search: SearchSettings


@dataclass(frozen=True)
class ReaderOptions:
    """What a user asks of a reader's training."""

    fonts: Path
    minutes: float = 20.0


@dataclass(frozen=True)
class SpeechOptions:
    """A pretrained speech model, and the recordings on which to fine-tune it."""

    name: str
    recordings: Path | None = None
    minutes: float = 10.0


@dataclass(frozen=True)
class WakeWordOptions:
    """Folders of recordings."""

    word: Path
    other_speech: Path
    minutes: float = 5.0  # at most
