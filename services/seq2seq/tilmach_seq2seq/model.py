"""A trained attention model: it translates sentences, and scores their translations."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tilmach_common import limits
from tilmach_common.model.vocabulary import SENTENCE_END
from tilmach_common.neural.graph import Weights
from tilmach_common.rpc.batches import workers
from tilmach_common.rpc.decoder_input import zone_marks
from tilmach_common.rpc.nbest import NBestBuilder, hypothesis_tokens
from tilmach_common.text.restrictions import (
    Restricted,
    banned_marks,
    banned_words,
    restriction_of,
)
from tilmach_common.v1.common_pb2 import NBestList, TargetToken
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_seq2seq.beam_search import Found, beam_search
from tilmach_seq2seq.inference.recurrent import RecurrentRuntime
from tilmach_seq2seq.inference.runtime import Runtime
from tilmach_seq2seq.inference.transformer import TransformerRuntime
from tilmach_seq2seq.placeholders import Source
from tilmach_seq2seq.settings import Arch, NetworkSettings, SearchSettings, Shape
from tilmach_seq2seq.subwords import PLACEHOLDERS, Ids, Subwords
from tilmach_seq2seq.zones import with_marks

FEATURES = ("log_probability", "length")

WEIGHTS, SOURCE, TARGET = "weights.safetensors", "source", "target"  # within a network's folder

# A Transformer compares every pair of tokens.
_SCORED_AT_ONCE, _MOST_SUBWORDS = 2_048, 4_000
_LENGTH_SLACK, _SPARE_TOKENS = 2.0, 10


class Request(NamedTuple):
    """A sentence to translate, and what to return for it."""

    sentence: SourceSentence
    nbest_size: int = 1
    include_attention: bool = False
    check_time: Callable[[], None] = lambda: None


def open_runtime(shape: Shape, weights: Weights, *, quantised: bool = True) -> Runtime:
    kind = RecurrentRuntime if shape.arch == Arch.LSTM else TransformerRuntime
    return kind(shape, weights, quantised=quantised)


@dataclass(frozen=True)
class Seq2seq:
    """An attention network with its vocabularies and search settings."""

    settings: NetworkSettings
    source_subwords: Subwords
    target_subwords: Subwords
    runtime: Runtime
    search: SearchSettings
    system: str = ""  # the name on its n-best lists

    @classmethod
    def load(cls, folder: Path, search: SearchSettings, system: str = "") -> Self:
        settings = NetworkSettings.load(folder)
        source, target = Subwords.load(folder / SOURCE), Subwords.load(folder / TARGET)
        runtime = open_runtime(settings.shape, safetensors.numpy.load_file(folder / WEIGHTS))
        return cls(settings, source, target, runtime, search, system)

    def translate_all(self, requests: Sequence[Request]) -> list[NBestList]:
        """On every core."""
        return list(workers().map(self.translate, requests))

    def translate(self, request: Request) -> NBestList:
        sentence = request.sentence
        whole = Source.of(sentence, self.source_subwords)
        nbest = self._translate(request, whole, add_marks=bool(sentence.zones))
        return nbest if nbest.hypotheses else self._translate_zone_by_zone(request)

    def _translate_zone_by_zone(self, request: Request) -> NBestList:
        """Each zone is translated first, and then is a placeholder. That always keeps the
        structure, but a network tends to make a whole sentence of a few words."""
        sentence, marks = request.sentence, zone_marks(request.sentence)
        done: dict[int, tuple[int, list[TargetToken]]] = {}
        for zone in sorted(sentence.zones, key=lambda zone: zone.closing):  # inner ones first
            part = range(zone.opening + 1, zone.closing)
            source = Source.of(sentence, self.source_subwords, part=part, zones=done)
            inside = self._translate(Request(sentence, check_time=request.check_time), source)
            whole = [marks[zone.opening], *hypothesis_tokens(inside), marks[zone.closing]]
            done[zone.opening] = zone.closing + 1, whole
        return self._translate(request, Source.of(sentence, self.source_subwords, zones=done))

    def score(
        self,
        sentence: SourceSentence,
        translations: Sequence[Sequence[str]],
        unfinished: Collection[int] = (),
        check_time: Callable[[], None] = lambda: None,
    ) -> list[float]:
        """ln p of each translation, given as tokens. The `unfinished` ranks have no end."""
        source = Source.of(sentence, self.source_subwords)
        targets = [source.encode_target(each, self.target_subwords)[0] for each in translations]
        for rank, ids in enumerate(targets):
            if rank not in unfinished or not ids:
                ids.append(SENTENCE_END)
        longest = max(map(len, targets), default=1)
        limits.check_limit("subwords in a sentence", max(longest, len(source.ids)), _MOST_SUBWORDS)
        size = max(1, _SCORED_AT_ONCE // longest)
        scores = []
        for start in range(0, len(targets), size):
            check_time()
            scores += self.runtime.score(source.ids, targets[start : start + size])
        return scores

    def search_scores(
        self, sentence: SourceSentence, translations: Sequence[Sequence[str]]
    ) -> list[float]:
        """The scores by which the search would rank these translations."""
        source = Source.of(sentence, self.source_subwords)
        lengths = (len(source.encode_target(t, self.target_subwords)[0]) + 1 for t in translations)
        return list(map(self.search.score, self.score(sentence, translations), lengths))

    def max_length(self, source: Ids) -> int:
        return math.ceil(_LENGTH_SLACK * self.settings.length_ratio * len(source)) + _SPARE_TOKENS

    def rank(self, found: Found) -> float:
        """Higher is better."""
        return self.search.score(found.log_probability, len(found.ids) + 1)

    def _translate(self, request: Request, source: Source, *, add_marks: bool = False) -> NBestList:
        pieces = _pieces(source, self.settings.longest_source)
        found = [self._search(ids, source, request.check_time) for ids in pieces]
        whole = found[0] if len(found) == 1 else _joined(found)
        return self._nbest(request, source, whole, add_marks=add_marks)

    def _search(self, ids: Ids, source: Source, check_time: Callable[[], None]) -> list[Found]:
        """The translations of a piece of the source, best first."""
        if all(each in PLACEHOLDERS for each in ids):
            return [Found(list(ids), 0.0, np.eye(len(ids), dtype=np.float32))]
        found = beam_search(
            self.runtime,
            ids,
            self.max_length(ids),
            self.search.beam_width,
            in_order=source.in_order,
            banned=np.flatnonzero(self._restrictions & _banned(source)).tolist(),
            check_time=check_time,
        )
        return sorted(found, key=self.rank, reverse=True)

    @cached_property
    def _restrictions(self) -> NDArray[np.int64]:
        """Of each target subword."""
        spelt = range(PLACEHOLDERS.stop, len(self.target_subwords))
        kinds = (restriction_of(self.target_subwords.spell(index)[0]) for index in spelt)
        return np.array([0] * PLACEHOLDERS.stop + list(map(int, kinds)))

    def _nbest(
        self, request: Request, source: Source, found: Sequence[Found], *, add_marks: bool
    ) -> NBestList:
        nbest = NBestBuilder(self.system, FEATURES)
        owners = np.eye(len(source.tokens), dtype=np.float32)[source.positions]  # of each id
        for each in sorted(found, key=self.rank, reverse=True):
            if len(nbest) == request.nbest_size:
                break
            weights = np.einsum("ti,ip->tp", each.attention, owners)
            attended = weights.argmax(axis=1).tolist() if each.ids else []
            written = source.decode_target(each.ids, attended, self.target_subwords)
            plain = [(token, weights[step]) for token, step in written]
            if (tokens := with_marks(plain, request.sentence) if add_marks else plain) is None:
                continue
            features = each.log_probability, len(each.ids) + 1
            hypothesis = nbest.add([token for token, _ in tokens], features, self.rank(each))
            if hypothesis is not None and request.include_attention:
                rows = np.reshape([row for _, row in tokens], (len(tokens), len(source.tokens)))
                shares = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-12)
                hypothesis.attention.extend(shares.ravel().tolist())
        return nbest.finish()


def _banned(source: Source) -> int:
    marks = banned_marks(source.tokens)
    return marks | reduce(and_, map(banned_words, source.tokens), Restricted.LITERAL)


def _pieces(source: Source, longest: int) -> Iterator[Ids]:
    """A network drops most of what is longer than it has seen, so that is cut: where a sentence
    ends, or else between words."""
    ids, tokens, start = source.ids, [source.tokens[i] for i in source.positions], 0
    too_long = len(ids) > longest
    while start < len(ids):
        end = min(len(ids), start + longest)
        gaps = [
            i
            for i in range(start + 1, min(end + 1, len(ids)) if too_long else 0)
            if tokens[i].word_index != tokens[i - 1].word_index
        ]
        stops = (i for i in gaps if tokens[i - 1].ends_sentence)
        end = next(stops, gaps[-1] if gaps and end < len(ids) else end)
        yield ids[start:end]
        start = end


def _joined(pieces: Sequence[Sequence[Found]]) -> list[Found]:
    """Puts the best of each piece together, then the second best of each, and so on."""
    joined = []
    for rank in range(max(map(len, pieces), default=1)):
        parts = [own[min(rank, len(own) - 1)] for own in pieces]
        ids = [index for part in parts for index in part.ids]
        attention = np.zeros((len(ids), sum(part.attention.shape[1] for part in parts)), np.float32)
        rest = attention
        for part in parts:
            steps, width = part.attention.shape
            rest[:steps, :width] = part.attention
            rest = rest[steps:, width:]
        joined.append(Found(ids, sum(part.log_probability for part in parts), attention))
    return joined
