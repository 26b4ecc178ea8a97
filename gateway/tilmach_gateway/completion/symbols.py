"""Numbers the tokens that one segment's translation may have, and reads typed text as them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

import tilmach_native as native
from tilmach_common.codec.target_codec import TargetCodec
from tilmach_common.model.vocabulary import UNKNOWN, Spelling
from tilmach_common.text.chinese import NUMERALS, to_simplified
from tilmach_common.text.language import LETTER
from tilmach_common.text.paired_marks import APOSTROPHES, QUOTE_MARKS
from tilmach_common.text.writing import MARKED_SUFFIX, is_gap
from tilmach_common.v1.common_pb2 import ATOM_CLASS_CODE, ATOM_CLASS_NUMBER, ATOM_CLASS_PLACEHOLDER
from tilmach_common.v1.decoder_pb2 import ListOptionsResponse, SourceSentence
from tilmach_gateway.completion.target_model import TargetModel

Options = tuple[SourceSentence, ListOptionsResponse]  # of one system
Token = tuple[tuple[int, float], ...]  # its own symbol, then those it may stand for, with weights

_LAST_WORD = regex.compile(rf"(?r){LETTER}+(?:['’-]{LETTER}*)*\Z", regex.V1)
_BEGUN_SUFFIX = regex.compile(r"(?r)[\p{Lu}\d]\w{0,50}(['’:-])\p{Ll}*\Z")  # as in Calc't
_AT_START = regex.compile(r"(?r)(?:\A|[.!?])\W*\Z")
_LETTER = regex.compile(LETTER, regex.V1)
_NUMBER = rf"(?<!{LETTER})(?:\d+(?:[.,]\d+)*|[{''.join(sorted(NUMERALS))}]{{2,}})"
_ESSENTIAL_ATOMS = ATOM_CLASS_CODE, ATOM_CLASS_NUMBER, ATOM_CLASS_PLACEHOLDER
_SHORTEST_STEM, _LEAST_STEM_SHARE = 3, 0.5
_FAMILY = 5  # first letters, which the forms of one word share
_OTHER_CASE, _OTHER_FORM = 0.5, 0.1


class Typed(NamedTuple):
    """A prefix as whole tokens, and what may be only the start of the next."""

    tokens: list[Token]
    texts: list[str]  # of those tokens
    unfinished: str


class Symbols:
    """A *fixed* text, such as a number, a term or a bracket, is one symbol, whatever its length."""

    def __init__(self, target: TargetModel, systems: Iterable[Options], shown: str) -> None:
        """The translation that is `shown` gives words their capitals, and terms their suffixes."""
        self._shown = shown
        self._target, self._language = target, target.language
        self._spelling = Spelling(target.lm.vocabulary)
        self._fixed: dict[str, int] = {}  # by the text that is compared
        self._fixed_texts: list[str] = []
        self._fixed_tokens: list[Sequence[str]] = []
        self.stand_ins: list[list[int]] = []
        self.uses = Counter[int]()  # how often the source has each fixed text
        self.essential: set[int] = set()  # those that no wording of the translator's replaces
        self._replaced: set[str] = set()  # the starts of the words that terms replace
        self._forms: dict[int, regex.Pattern[str]] = {}  # that find a term with any suffixes
        self.of_lists = [self._add_list(*system) for system in systems]
        self._words: dict[int, str] = {}  # those that the source supports, folded
        self._by_stem: dict[str, list[int]] = {}
        self._support(symbol for own in self.of_lists for symbol in own)
        texts = sorted(self._fixed, key=len, reverse=True)
        patterns = (*map(_whole, texts), *(each.pattern for each in self._forms.values()), _NUMBER)
        self._pattern = regex.compile("|".join(patterns), regex.V1)
        shown_words = [word.surface for word in self._language.written_words(shown)]
        self._cased = {self._language.true_form(word): word for word in shown_words[1:]}

    def text(self, symbol: int) -> str:
        if symbol >= native.FIRST_FIXED:
            return self._fixed_texts[symbol - native.FIRST_FIXED]
        return self._spelling.token(symbol)

    def cased(self, token: str, before: str) -> str:
        """With its capital, if the model writes words without, where it follows some text."""
        if not isinstance(codec := self._language, TargetCodec) or token in self._fixed:
            return token
        if not token.islower() or not token[0].isalpha():
            return token
        if _AT_START.search(before) and not self._shown[:1].islower():
            return codec.capitalise(token)
        return self._cased.get(token) or codec.truecaser.usual_form(token)

    def tokens(self, text: str) -> Sequence[str]:
        """Those in which a model writes the text of one symbol."""
        fixed = self._fixed.get(text)
        return self._fixed_tokens[fixed - native.FIRST_FIXED] if fixed else (text,)

    def word(self, text: str) -> int:
        return self._spelling.id(text)

    def is_allowed(self, symbol: int) -> bool:
        """The n-gram model may add a word, but not the usual one in place of a term."""
        is_free = (
            symbol in self._target.free_words and self.text(symbol)[:_FAMILY] not in self._replaced
        )
        return is_free or symbol in self._words

    def of_translation(self, text: str) -> list[int]:
        """Its words may then be offered."""
        symbols = [fixed or self.word(own) for own, fixed in self._split(self._compared(text))]
        self._support(symbols)
        return symbols

    def read(self, prefix: str, *, is_whole: bool = False) -> Typed:
        """Typed words get no new numbers, so that nothing grows with the keystrokes."""
        prefix = self._compared(prefix)
        cut = len(prefix) if is_whole else self._unfinished_from(prefix)
        pieces = list(self._split(prefix[:cut]))
        tokens, is_quoting = [], False
        for text, fixed in pieces:
            is_quote = text in QUOTE_MARKS - APOSTROPHES
            usual = self._target.quotes[is_quoting] if is_quote and not fixed else text
            tokens.append(self._token(usual, fixed))
            is_quoting ^= is_quote
        return Typed(tokens, [text for text, _ in pieces], prefix[cut:])

    def beginning_with(self, start: str) -> list[int]:
        folded = self._language.fold(start)
        fixed = [
            symbol
            for text, symbol in self._fixed.items()
            if _dotted(text).startswith(_dotted(start))
        ]
        words = (symbol for symbol, word in self._words.items() if word.startswith(folded))
        return fixed + list({*words, *self._target.words_beginning(folded)})

    def _add_list(self, sentence: SourceSentence, options: ListOptionsResponse) -> list[int]:
        symbols = [UNKNOWN if is_gap(word) else self.word(word) for word in options.words]
        terms = {span.start for span in sentence.forced_spans if span.is_term}
        for fixed in options.fixed:
            text = self._language.join(fixed.tokens) if fixed.tokens[1:] else "".join(fixed.tokens)
            forms = self._forms_of(text) if fixed.start in terms else None
            if forms and (used := forms.search(self._shown)):
                text = used[0]
            new = native.FIRST_FIXED + len(self._fixed_texts)
            symbols.append(self._fixed.setdefault(self._compared(text), new) if text else UNKNOWN)
            if symbols[-1] == new:
                self._fixed_texts.append(text)
                self._fixed_tokens.append(fixed.tokens)
                self.stand_ins.append(list(map(self.word, fixed.stand_in)))
            if forms:
                self._forms[symbols[-1]] = forms
            token = sentence.tokens[fixed.start]
            is_term = fixed.start in terms and not token.is_transcribed
            if text and (is_term or token.atom_class in _ESSENTIAL_ATOMS):
                self.essential.add(symbols[-1])
                self._replaced.update(word[:_FAMILY] for word in fixed.stand_in[:1])
        self.uses |= Counter(filter(None, symbols[len(options.words) :]))
        return symbols

    def _forms_of(self, term: str) -> regex.Pattern[str] | None:
        """A suffix may change the last letter of a longer term."""
        if not (
            isinstance(self._language, TargetCodec)
            and self._language.morphs()
            and term[-1:].isalpha()
        ):
            return None
        stem = regex.escape(term[: max(_SHORTEST_STEM + 1, len(term) - 1)])
        return regex.compile(rf"(?<!{LETTER})(?i:{stem}){LETTER}*(?:['’]{LETTER}+)?", regex.V1)

    def _support(self, symbols: Iterable[int]) -> None:
        for symbol in set(symbols) - self._words.keys() - self.uses.keys() - {UNKNOWN}:
            self._words[symbol] = word = self._language.fold(self.text(symbol))
            self._by_stem.setdefault(word[:_SHORTEST_STEM], []).append(symbol)

    def _compared(self, text: str) -> str:
        return to_simplified(text) if self._language.tag == "zh" else text

    def _split(self, text: str) -> Iterator[tuple[str, int | None]]:
        """Each token's text, and its symbol if it is fixed."""
        owed, done = self.uses.copy(), 0
        for match in self._pattern.finditer(text):
            symbol = self._fixed.get(match[0]) or self._other_form(match[0], owed)
            if owed[symbol] > 0 and match.start() >= done:
                owed[symbol] -= 1
                yield from self._plain(text[done : match.start()])
                yield match[0], symbol
                done = match.end()
                if self._language.spaced and (suffix := MARKED_SUFFIX.match(text, done)):
                    yield suffix[0], None
                    done = suffix.end()
        yield from self._plain(text[done:])

    def _other_form(self, text: str, owed: Counter[int]) -> int:
        """A translator may inflect a term, and write 1200 as 1,200 or in Chinese numerals."""
        for symbol, forms in self._forms.items():
            if forms.fullmatch(text):
                return symbol
        digits = _digits(text)
        numbers = (s for own, s in self._fixed.items() if own[0].isdigit() and owed[s] > 0)
        return next((s for s in numbers if digits in ([], _digits(self.text(s)))), UNKNOWN)

    def _plain(self, text: str) -> Iterator[tuple[str, None]]:
        words = (self._language.true_form(w.surface) for w in self._language.written_words(text))
        for token in self._language.tokens(words):
            yield token, None

    def _token(self, text: str, fixed: int | None) -> Token:
        own = self._spelling.known_id(text)
        if fixed:
            return (fixed, 1.0), (own, 1.0)
        likenesses, word = [(own, 1.0)], self._language.fold(text)
        for symbol in self._by_stem.get(word[:_SHORTEST_STEM], ()):
            other = self._words[symbol]
            share = Prefix.normalized_similarity(word, other)
            if symbol != own and share >= _LEAST_STEM_SHARE:
                likenesses.append((symbol, _OTHER_CASE if share == 1 else _OTHER_FORM * share))
        return tuple(likenesses)

    def _unfinished_from(self, prefix: str) -> int:
        """The start of its last word, or of the fixed text that it has begun."""
        last = _LAST_WORD.search(prefix)
        start = last.start() if last else len(prefix)
        if isinstance(codec := self._language, TargetCodec):
            suffix = _BEGUN_SUFFIX.search(prefix)
            if suffix and suffix[1] in codec.conventions.suffix_marks:
                return suffix.start(1)
        for text in self._fixed:
            if text in prefix and prefix.count(text) >= self.uses[self._fixed[text]]:
                if prefix.endswith(text):
                    start = max(start, len(prefix)) if len(text) >= len(prefix) - start else start
                continue
            for size in range(min(len(text) - 1, len(prefix)), 0, -1):
                place = len(prefix) - size
                if (
                    place < start
                    and _dotted(prefix[place:]) == _dotted(text[:size])
                    and _is_edge(prefix, place)
                ):
                    start = place
                    break
        return start


def _whole(text: str) -> str:
    """A pattern that does not find it inside a word."""
    before = f"(?<!{LETTER})" if _LETTER.match(text[0]) else ""
    after = f"(?!{LETTER})" if _LETTER.match(text[-1]) else ""
    return before + regex.escape(text) + after


def _digits(text: str) -> list[int]:
    return [int(digit) for digit in text if digit.isdecimal()]


def _dotted(text: str) -> str:
    """Languages differ in their decimal mark."""
    return text.replace(",", ".") if text[:1].isdigit() else text


def _is_edge(text: str, place: int) -> bool:
    return not (place and _LETTER.match(text[place - 1]) and _LETTER.match(text[place]))
