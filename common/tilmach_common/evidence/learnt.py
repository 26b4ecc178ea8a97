"""The pairs that were learnt after training."""

import math
from collections.abc import Hashable, Mapping
from functools import cached_property

import msgspec

import tilmach_native as native
from tilmach_common.codec.case_hints import CaseHints, Hint
from tilmach_common.codec.target_codec import TargetCodec
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.evidence.function_names import FunctionNames, function_names
from tilmach_common.evidence.hashed_views import HashedViews, hashed_views
from tilmach_common.evidence.new_words import NewWord, NewWords
from tilmach_common.model.vocabulary import class_token
from tilmach_common.text import copied_atoms
from tilmach_common.text.language import Language
from tilmach_common.v1.segmenter_pb2 import View

_MOST_TOKENS = 300  # on either side; aligning takes cubic time
_RECENT_EDITS = 30.0  # after so many later ones, an edit's recency has fallen to 1/e


class AnalysedPair(msgspec.Struct, array_like=True):
    """A pair as one model sees it. It is stored, so that it is analysed only once."""

    views: HashedViews
    target: list[str]
    links: list[int]  # a position in the aligned view and one in the target, in turn
    new_words: list[NewWord]  # that the model has not seen
    function_names: dict[str, str] = {}
    case_hints: list[Hint] = []


class LearntExamples:
    """One memory's learnt pairs, in the order in which they were learnt."""

    def __init__(self, trained: TrainedExamples, source: Language, target: Language) -> None:
        self._trained, self._source, self._target = trained, source, target
        self.examples = native.Examples(len(trained.view_names))
        self.new_words = NewWords(source)
        self.function_names = FunctionNames()
        self.case_hints = CaseHints()
        # Each one's index, and what must be taken back when it is removed.
        self._pairs: dict[Hashable, tuple[int, list[NewWord], dict[str, str], list[Hint]]] = {}
        self._edits: dict[int, int] = {}  # the number of each edit, by its example's index
        self._counted = 0  # the aligner has the links of the examples before this one
        self._removed: set[int] = set()  # since then

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def analyse(
        self, views: Mapping[str, View], source: str, translation: str
    ) -> AnalysedPair | None:
        """`views` must have been segmented with the pair's `translated_words` as learnt words."""
        tokens = views["word"].tokens
        atoms = [token for token in tokens if token.atom_class]
        functions = function_names(source, translation)
        translation = copied_atoms.with_atoms_restored(translation, atoms)
        words = [
            word if isinstance(word, str) else class_token(word.atom_class)
            for word in copied_atoms.target_words(translation, atoms, self._target)
        ]
        target, hashed = self._target.tokens(words), hashed_views(views, self._trained.view_names)
        if not 0 < len(target) <= _MOST_TOKENS or max(map(len, hashed)) > _MOST_TOKENS:
            return None
        lengths = [len(self._target.word_tokens(word)) for word in words]
        links = self._aligner().align(hashed, self._numbered(target), lengths)
        new_words = [NewWord(token.text, token.negates) for token in tokens if token.is_learnt]
        hints = []
        if isinstance(codec := self._target, TargetCodec):
            hints = codec.hints_in([word.surface for word in codec.written_words(translation)])
        return AnalysedPair(hashed, target, links, new_words, functions, hints)

    def add(self, name: Hashable, pair: AnalysedPair, *, is_edited: bool) -> None:
        """Replaces the pair that had this name. One that is not edited came in a batch."""
        self.remove(name)
        index = self.examples.add(pair.views, self._numbered(pair.target), pair.links)
        self._pairs[name] = index, pair.new_words, pair.function_names, pair.case_hints
        self.case_hints.add(pair.case_hints)
        self.function_names.add(name, pair.function_names)
        self.new_words.add(pair.new_words)
        if is_edited:
            self._edits[index] = len(self._edits) + 1

    def remove(self, name: Hashable) -> None:
        if name in self._pairs:
            index, new_words, functions, hints = self._pairs.pop(name)
            self.case_hints.add(hints, -1)
            self.function_names.remove(name, functions)
            self.examples.remove(index)
            self.new_words.remove(new_words)
            self._removed.add(index)

    def recency(self, index: int) -> float:
        """From 0 to 1. A pair from a batch has none, since the batch's order says nothing."""
        number = self._edits.get(index)
        return math.exp((number - len(self._edits)) / _RECENT_EDITS) if number else 0.0

    def _aligner(self) -> native.HmmAligner:
        """It is brought up to date only here, since a gateway that only translates needs none."""
        self.examples.count_in(self._own_aligner, self._counted, len(self.examples), 1)
        self._counted = len(self.examples)
        while self._removed:
            index = self._removed.pop()
            self.examples.count_in(self._own_aligner, index, index + 1, -1)
        return self._own_aligner

    @cached_property
    def _own_aligner(self) -> native.HmmAligner:
        return native.HmmAligner(self._trained.aligner)

    def _numbered(self, tokens: list[str]) -> list[int]:
        with self._trained.lock:
            return list(map(self._trained.vocabulary.add, tokens))
