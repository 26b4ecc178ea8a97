"""Fetches a pretrained CTC network, and puts its outputs into the order of our alphabets."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
import transformers
from torch import nn

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.vocabulary import RESERVED, Vocabulary
from tilmach_common.neural.hub import load_pretrained
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import main_scripts
from tilmach_recognizer.language_codes import three_letter_codes
from tilmach_recognizer.search import BLANK
from tilmach_recognizer.speech.audio import RATE

_LEAST_COVERAGE = 0.95  # of the letters of the source text
_NEVER = -1e4  # the bias of a label that is not used


class Pretrained(NamedTuple):
    """What is known of a network before its weights are fetched."""

    name: str
    adapter: str | None  # MMS has one for each language
    outputs: dict[str, int]  # by small letter; the blank's is ""
    normalises: bool

    @classmethod
    def find(cls, name: str, language: Language, letters: Counter[str]) -> "Pretrained":
        """`letters` are those of the source text."""
        config = load_pretrained(transformers.AutoConfig, name)
        if not hasattr(config, "inputs_to_logits_ratio"):
            raise InvalidInputError(
                f"{name} is a {config.model_type} model. --speech takes a CTC model of the "
                "wav2vec 2.0 kind, such as facebook/wav2vec2-base-960h or facebook/mms-1b-all."
            )
        features = load_pretrained(transformers.AutoFeatureExtractor, name)
        tokenizer = load_pretrained(transformers.Wav2Vec2CTCTokenizer, name)
        if features.sampling_rate != RATE:
            raise InvalidInputError(f"{name} hears {features.sampling_rate:,} Hz, and not {RATE:,}")
        tokens, adapter = tokenizer.vocab, None
        if isinstance(next(iter(tokens.values())), Mapping):
            adapter = _adapter_for(name, tokens, language, letters)
            tokens = tokens[adapter]
        outputs = {language.fold(token): row for token, row in tokens.items() if len(token) == 1}
        outputs[" "] = outputs.pop(str(tokenizer.word_delimiter_token), outputs.get(" ", -1))
        outputs[""] = tokens[str(tokenizer.pad_token)]
        return cls(name, adapter, outputs, features.do_normalize)

    def lacking(self, letters: Counter[str]) -> list[str]:
        """The commonest first. None if it can spell nearly all of the text."""
        absent = Counter({k: count for k, count in letters.items() if k not in self.outputs})
        is_few = absent.total() <= (1 - _LEAST_COVERAGE) * letters.total()
        return [] if is_few else [letter for letter, _ in absent.most_common()]

    def alphabet(self, new_letters: list[str]) -> Vocabulary:
        return Vocabulary(sorted({*filter(None, self.outputs), *new_letters}))

    def network(self, alphabet: Vocabulary) -> Any:
        """A letter that it lacks gets an output that is still to be trained."""
        language = {"target_lang": self.adapter, "ignore_mismatched_sizes": True}
        options = {"dtype": torch.float32} | (language if self.adapter else {})
        network = load_pretrained(transformers.AutoModelForCTC, self.name, **options)
        old, new = network.lm_head, nn.Linear(network.lm_head.in_features, len(alphabet))
        labels = {"": BLANK} | {letter: alphabet.id(letter) for letter in alphabet.tokens}
        with torch.no_grad():
            new.weight[:RESERVED], new.bias[:RESERVED] = 0, _NEVER
            for letter, row in self.outputs.items():
                if row >= 0:
                    new.weight[labels[letter]] = old.weight[row]
                    new.bias[labels[letter]] = old.bias[row]
        network.lm_head, network.config.vocab_size = new, len(alphabet)
        return network


def _adapter_for(
    name: str, adapters: Mapping[str, Any], language: Language, letters: Counter[str]
) -> str:
    """Such as mon, or uig-script_arabic."""
    codes, scripts = three_letter_codes(language.tag), main_scripts(letters.elements())
    wanted = [f"{code}-script_{script.lower()}" for code in codes for script in scripts] + codes
    if found := [adapter for adapter in wanted if adapter in adapters]:
        return found[0]
    raise InvalidInputError(
        f"{name} has no adapter for {language.tag}: none of {', '.join(wanted)}"
    )
