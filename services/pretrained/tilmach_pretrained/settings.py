"""What the user asks of an outside voter, and what a model stores of one."""

from dataclasses import dataclass

from tilmach_common.model.storage import StoredSettings

# Within a model.
NETWORK_FOLDER, SEARCH_FOLDER = "pretrained/network", "pretrained/search"
CHAT_FOLDER = "chat"


@dataclass(frozen=True)
class PretrainedOptions:
    """A Hugging Face model's name or folder, and how long to fine-tune it."""

    name: str
    minutes: float = 0.0


@dataclass(frozen=True)
class Prompt(StoredSettings):
    """How a network is told which languages to translate."""

    prefix: str = ""  # written before the source text
    source_code: str = ""  # the tokenizer's `src_lang`, where it has one
    target_token: str = ""  # which the translation must start with


@dataclass(frozen=True)
class SearchSettings(StoredSettings):
    """Of a pretrained network's beam search. Every hypothesis of the beam votes."""

    beam_width: int = 4


@dataclass(frozen=True)
class ChatSettings(StoredSettings):
    """An OpenAI-compatible server and one of its models. The key is never among them."""

    server: str
    model: str
