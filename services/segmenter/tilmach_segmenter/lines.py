"""Splits a line into words and atoms, and decides which language and script it is in."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from tilmach_common.text.atoms import AtomFinder, whole_run, without_optional_plurals
from tilmach_common.text.language import Language
from tilmach_common.text.negation import Negation
from tilmach_common.text.scripts import script_of
from tilmach_common.text.words import Word
from tilmach_common.v1 import common_pb2 as common
from tilmach_segmenter.analysis import WordAnalyser

_KNOWN_SHARE = 0.3  # of a line's letters after conversion; less means another language
_TARGET_SHARE = 0.6  # of a line's words, which only the target language has, to leave it alone


@dataclass(frozen=True)
class Line:
    """A line's words, among which each atom is one."""

    words: Sequence[Word]
    keys: Sequence[str]  # of each word, for the memory; empty if it shares its neighbour's
    notice: common.Notice | None = None
    learnt: Collection[str] = ()  # folded words that the caller can translate

    @property
    def is_converted(self) -> bool:
        return self.notice is not None and self.notice.kind == common.NOTICE_KIND_SCRIPT_CONVERTED


class LineSplitter:
    """`translated` is what the corpus translates although it looks like an atom.

    Without `lacks_only_names`, a word that the corpus lacks is not protected as a name or a code.
    """

    def __init__(
        self,
        language: Language,
        analyser: WordAnalyser,
        *,
        translated: Collection[str],
        target_words: Collection[str],
        is_translatable: Callable[[str], bool] = lambda _: False,
        lacks_only_names: bool = True,
    ) -> None:
        self._language, self._analyser, self._scripts = language, analyser, analyser.scripts
        self._target_words = target_words
        negates = Negation.seed(language.tag).test_for(language)  # Couldn't is not a name
        self._atoms = AtomFinder(
            language=language,
            is_foreign=self._is_foreign,
            is_unknown=lambda word: analyser.is_unknown(word) and not negates(word),
            is_unknown_name=lambda word: analyser.is_unknown_name(word) and not negates(word),
            is_translatable=is_translatable,
            translated=translated,
        )
        self._atoms_when_converting = AtomFinder(
            language=language,
            is_foreign=lambda word: self._is_foreign(word) and not self._can_convert(word),
            is_unknown=lambda word: analyser.is_unknown(self.convert(word)),
            is_unknown_name=lambda word: analyser.is_unknown_name(self.convert(word)),
            is_translatable=lambda word: is_translatable(self.convert(word)),
            translated=translated,
        )
        if not lacks_only_names:
            self._atoms, self._atoms_when_converting = (
                replace(
                    atoms,
                    is_unknown=lambda _: False,
                    is_unknown_name=lambda _: False,
                    knows_short_forms=True,
                )
                for atoms in (self._atoms, self._atoms_when_converting)
            )

    def split(self, text: str, learnt: Collection[str] = ()) -> Line:
        plain = self._language.words(text)
        if not plain:
            return Line((), ())
        notice = self._script_notice(plain)
        if not notice and self._is_in_target_language(plain):
            words = [whole_run(text, [w._replace(suffixes=()) for w in plain], is_foreign=True)]
            notice = common.Notice(
                kind=common.NOTICE_KIND_TARGET_LANGUAGE,
                message="text that is already in the target language is left as it is",
            )
        else:
            converts = notice and notice.kind == common.NOTICE_KIND_SCRIPT_CONVERTED
            atoms = self._atoms_when_converting if converts else self._atoms
            words = (self._knowing(learnt, atoms) if learnt else atoms).regroup(text, plain)
            words = self._language.with_detached_suffixes(without_optional_plurals(text, words))
        if notice and not _is_mostly_text(words, notice):
            notice = None
        return Line(words, self._keys(plain, words), notice, learnt)

    def convert(self, word: str) -> str:
        """Respells a word in the script that the model learnt, if the language allows that."""
        if not self._is_foreign(word):
            return word
        return self._language.transliterate(word, self._scripts[0]) or word

    def _knowing(self, learnt: Collection[str], atoms: AtomFinder) -> AtomFinder:
        def unless_learnt(test: Callable[[str], bool]) -> Callable[[str], bool]:
            return lambda word: test(word) and self._language.fold(word) not in learnt

        return replace(
            atoms,
            is_unknown=unless_learnt(atoms.is_unknown),
            is_unknown_name=unless_learnt(atoms.is_unknown_name),
        )

    def _is_foreign(self, word: str) -> bool:
        return bool(self._scripts) and script_of(word) not in self._scripts

    def _can_convert(self, word: str) -> bool:
        """A lone capital is a symbol, and a letter that stays means a word of another language."""
        if len(word) == 1 and word.isupper() and word not in "UOУ":  # these are words in Uyghur
            return False
        return not any(self._is_foreign(c) for c in self.convert(word) if c.isalpha())

    def _script_notice(self, line: Sequence[Word]) -> common.Notice | None:
        """Decides what to do with a line that is mostly in a script that the model never saw."""
        words = [word.surface for word in line if word.kind == common.TOKEN_KIND_WORD]
        foreign = [word for word in words if self._is_foreign(word)]
        if 2 * len(foreign) <= len(words):
            return None
        found, learnt = script_of(foreign[0]).title(), self._scripts[0].title()
        known = (w for w in foreign if len(w) > 1 and self.convert(w) in self._analyser.known_words)
        is_all_names = len(foreign) < len(words) and all(word[:1].isupper() for word in foreign)
        if is_all_names:
            return None
        if sum(map(len, known)) >= _KNOWN_SHARE * sum(map(len, foreign)):
            return common.Notice(
                kind=common.NOTICE_KIND_SCRIPT_CONVERTED,
                message=f"converted from {found} to {learnt} script before translation",
            )
        return common.Notice(
            kind=common.NOTICE_KIND_SCRIPT_UNKNOWN,
            message=f"the text is in {found} script but the model learnt {learnt}, so it is copied",
        )

    def _is_in_target_language(self, line: Sequence[Word]) -> bool:
        """Where the two languages share a script, only their words tell them apart."""
        if not self._target_words:
            return False
        fold, known = self._language.fold, self._analyser.known_words
        words = [fold(word.surface) for word in line if word.kind == common.TOKEN_KIND_WORD]
        of_target = sum(word in self._target_words and word not in known for word in words)
        return of_target > 1 and of_target >= _TARGET_SHARE * len(words)

    def _keys(self, plain: Sequence[Word], words: Sequence[Word]) -> list[str]:
        """A memory knows text by its plain words, so that what counts as an atom may change."""
        if plain == words:
            return list(map(self._language.key, words))
        starts, parts = [word.start for word in words], [list[str]() for _ in words]
        for word in plain:
            parts[max(0, bisect_right(starts, word.start) - 1)].append(self._language.key(word))
        return list(map(" ".join, parts))


def _is_mostly_text(words: Sequence[Word], notice: common.Notice) -> bool:
    """Whether the notice is of sentences. The letters of 25 °C or Ctrl+C are in no language."""
    translated = sum(len(w.surface) for w in words if w.kind == common.TOKEN_KIND_WORD)
    copied = sum(len(w.surface) for w in words if w.atom_class == common.ATOM_CLASS_NAME)
    if notice.kind == common.NOTICE_KIND_SCRIPT_CONVERTED:
        return translated > 0
    return copied > translated
