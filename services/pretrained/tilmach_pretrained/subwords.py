"""A pretrained network's tokenizer, with its prompt."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from tilmach_pretrained.settings import Prompt


class Subwords:
    """Cuts text as a network expects it. `tokenizer` is one from transformers."""

    def __init__(self, tokenizer: Any, prompt: Prompt) -> None:
        self.tokenizer, self.prompt = tokenizer, prompt
        if prompt.source_code:
            tokenizer.src_lang = prompt.source_code
        self.start = [prompt.target_token] if prompt.target_token else []
        self._special = frozenset((*tokenizer.all_special_tokens, *self.start))
        self._lock = threading.Lock()  # a tokenizer changes its own state as it works
        self.can_spell = lru_cache(maxsize=1 << 16)(self._can_spell)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from transformers import AutoTokenizer

        return cls(
            AutoTokenizer.from_pretrained(folder, local_files_only=True), Prompt.load(folder)
        )

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.prompt.save(folder)

    def source(self, text: str) -> list[str]:
        """With its prompt, and the mark of its end."""
        with self._lock:
            ids = self.tokenizer.encode(self.prompt.prefix + text, verbose=False)
            tokens: list[str] = self.tokenizer.convert_ids_to_tokens(ids)
        return tokens

    def target(self, text: str) -> list[str]:
        """With its language's token, and without the mark of its end."""
        with self._lock:
            if self.prompt.source_code:  # such a tokenizer has one vocabulary for all languages
                return [*self.start, *self.tokenizer.tokenize(text)]
            encoded = self.tokenizer(text_target=text, add_special_tokens=False, verbose=False)
            tokens: list[str] = self.tokenizer.convert_ids_to_tokens(encoded["input_ids"])
        return tokens

    def text(self, target: Sequence[str]) -> str:
        """Every family writes SentencePiece's pieces."""
        pieces = (piece for piece in target if piece not in self._special)
        return "".join(pieces).replace("▁", " ").strip()

    def _can_spell(self, word: str) -> bool:
        """A special token in the user's text, such as </s>, must not be obeyed."""
        with self._lock:
            ids = self.tokenizer.encode(word, add_special_tokens=False, verbose=False)
            return bool(ids) and self._special.isdisjoint(self.tokenizer.convert_ids_to_tokens(ids))
