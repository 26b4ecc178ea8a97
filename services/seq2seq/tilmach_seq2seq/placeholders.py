"""Numbers a sentence. What is forced or cannot be spelt goes through as a placeholder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from tilmach_common.model.vocabulary import UNKNOWN, source_key
from tilmach_common.v1.common_pb2 import ORIGIN_COPIED, ORIGIN_FORCED, SourceToken, TargetToken
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_seq2seq.subwords import PLACEHOLDERS, Subwords


@dataclass(frozen=True)
class Source:
    """A source sentence as the network reads it, with the text behind each placeholder."""

    tokens: Sequence[SourceToken]
    ids: list[int]
    positions: list[int]  # of the token behind each id
    contents: dict[int, list[TargetToken]]  # of each placeholder, by its place among the ids

    @classmethod
    def of(cls, sentence: SourceSentence, subwords: Subwords, first: int = 0) -> "Source":
        """Placeholders take their numbers in turn, from the `first`."""
        source = cls(sentence.tokens, [], [], {})
        for position, ids, content in _units(sentence, subwords):
            last = source.contents.get(len(source.ids) - 1)
            if content and last and content[0].origin == last[0].origin == ORIGIN_COPIED:
                last += content  # a run of foreign words keeps its order
            elif content:
                number = (first + len(source.contents)) % len(PLACEHOLDERS)
                source.contents[len(source.ids)] = content
                source.ids.append(PLACEHOLDERS[number])
            else:
                source.ids.extend(ids)
            source.positions.extend([position] * (len(source.ids) - len(source.positions)))
        return source

    def encode_target(
        self, words: Sequence[str], subwords: Subwords
    ) -> tuple[list[int], list[int]]:
        """Returns a translation's ids, and the places of the placeholders that it lacks."""
        units: list[str | int] = list(words)
        absent = []
        for place, content in self.contents.items():
            wanted, size = [token.text for token in content], len(content)
            starts = (i for i, unit in enumerate(units) if unit == wanted[0])
            start = next((i for i in starts if units[i : i + size] == wanted), None)
            if start is None:
                absent.append(place)
            else:
                units[start : start + size] = [self.ids[place]]
        spelt = ([u] if isinstance(u, int) else subwords.encode_all([u]) for u in units)
        return [index for ids in spelt for index in ids], absent

    def decode_target(
        self, ids: Sequence[int], attended: Sequence[int], subwords: Subwords
    ) -> list[tuple[TargetToken, int]]:
        """Each token with the step that began it. `attended` is a source position for each step."""
        places = sorted(self.contents, key=self.ids.__getitem__)
        waiting = {index: iter(list(own)) for index, own in groupby(places, self.ids.__getitem__)}
        tokens: list[tuple[TargetToken, int]] = []
        for step, index in enumerate(ids):
            if index in PLACEHOLDERS:
                tokens += ((token, step) for token in self.contents[next(waiting[index])])
                continue
            text, begins = subwords.spell(index)
            if begins or not tokens or tokens[-1][0].origin:
                word = self.tokens[attended[step]].word_index
                tokens.append((TargetToken(text=text, source_words=[word]), step))
            else:
                tokens[-1][0].text += text
        return [pair for pair in tokens if pair[0].text]


def _units(
    sentence: SourceSentence, subwords: Subwords
) -> Iterator[tuple[int, Sequence[int], list[TargetToken]]]:
    """Yields each token's position with either its ids or the text that it must become."""
    tokens, spans = sentence.tokens, {span.start: span for span in sentence.forced_spans}
    # With no word to go by, a network would make a sentence up.
    free = (token for place, token in enumerate(tokens) if place not in spans)
    has_words = any(letter.isalnum() for token in free for letter in token.text)
    position = 0
    while position < len(tokens):
        token, span = tokens[position], spans.get(position)
        if span:
            words = sorted({each.word_index for each in tokens[span.start : span.end]})
            forced = (
                TargetToken(text=text, source_words=words, origin=ORIGIN_FORCED)
                for text in span.target_tokens
            )
            yield position, (), list(forced)
        elif has_words and (ids := subwords.encode(source_key(token))):
            yield position, ids, []
        elif token.surface:
            words = [token.word_index]
            copy = TargetToken(text=token.surface, source_words=words, origin=ORIGIN_COPIED)
            yield position, (), [copy]
        else:
            yield position, (UNKNOWN,), []
        position = span.end if span else position + 1
