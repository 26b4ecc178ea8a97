"""A trained attention model: it translates sentences, and scores their translations."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import and_
from pathlib import Path
from typing import NamedTuple, Self

import safetensors.torch
import torch

from tilmach_common.model.vocabulary import SENTENCE_END
from tilmach_common.neural.device import default_device, explaining_lack_of_memory
from tilmach_common.neural.training import serialise
from tilmach_common.rpc.decoder_input import zone_marks
from tilmach_common.rpc.nbest import NBestBuilder, hypothesis_tokens
from tilmach_common.text.restrictions import (
    Restricted,
    banned_marks,
    banned_words,
    restriction_of,
)
from tilmach_common.v1.common_pb2 import NBestList, TargetToken
from tilmach_common.v1.decoder_pb2 import SourceSentence, Zone
from tilmach_seq2seq.beam_search import Found, beam_search
from tilmach_seq2seq.network import Ids, Network
from tilmach_seq2seq.placeholders import Source, Zones
from tilmach_seq2seq.settings import NetworkSettings, SearchSettings
from tilmach_seq2seq.subwords import PLACEHOLDERS, Subwords

FEATURES = ("log_probability", "length")

_WEIGHTS, _SOURCE, _TARGET = "weights.safetensors", "source", "target"
_HYPOTHESES_AT_ONCE = {"cpu": 160, "cuda": 2_560}
_SCORED_AT_ONCE = 4_096  # tokens; a Transformer compares every pair of them
_LENGTH_SLACK, _SPARE_TOKENS = 2.0, 10


class Request(NamedTuple):
    """A sentence to translate, and what to return for it."""

    sentence: SourceSentence
    nbest_size: int = 1
    include_attention: bool = False


class Piece(NamedTuple):
    """What one search translates: a source, or part of a long one."""

    ids: Ids
    in_order: bool  # whether its placeholders must keep their order
    banned: int  # the Restricted kinds of word that it may not write


@dataclass(frozen=True)
class Seq2seq:
    """An attention network with its vocabularies and search settings."""

    settings: NetworkSettings
    source_subwords: Subwords
    target_subwords: Subwords
    network: Network
    search: SearchSettings
    system: str = ""  # the name on its n-best lists

    @classmethod
    def load(cls, folder: Path, search: SearchSettings, system: str = "") -> Self:
        settings = NetworkSettings.load(folder)
        source, target = Subwords.load(folder / _SOURCE), Subwords.load(folder / _TARGET)
        network = Network(settings.shape, len(source), len(target))
        network.load_state_dict(safetensors.torch.load_file(folder / _WEIGHTS))
        with explaining_lack_of_memory("load the attention model"):
            network.to(default_device())
        return cls(settings, source, target, network.eval(), search, system)

    def save(self, folder: Path) -> None:
        self.settings.save(folder)
        self.source_subwords.save(folder / _SOURCE)
        self.target_subwords.save(folder / _TARGET)
        (folder / _WEIGHTS).write_bytes(serialise(self.network.state_dict()))

    def translate(self, requests: Sequence[Request]) -> list[NBestList]:
        """Attention knows no zones, so each zone is translated first, and then is a placeholder."""
        zones = self._translate_zones([request.sentence for request in requests])
        sources = [
            Source.of(request.sentence, self.source_subwords, zones=translated)
            for request, translated in zip(requests, zones, strict=True)
        ]
        return self._translate(requests, sources)

    def _translate_zones(self, sentences: Sequence[SourceSentence]) -> list[Zones]:
        done: list[dict[int, tuple[int, list[TargetToken]]]] = [{} for _ in sentences]
        marks = list(map(zone_marks, sentences))
        waiting = [(i, zone) for i, sentence in enumerate(sentences) for zone in sentence.zones]
        while waiting:
            ready = [
                (i, zone)
                for i, zone in waiting
                if all(z.opening in done[i] for z in sentences[i].zones if _inside(z, zone))
            ]
            sources = [
                Source.of(
                    sentences[i],
                    self.source_subwords,
                    part=range(zone.opening + 1, zone.closing),
                    zones=done[i],
                )
                for i, zone in ready
            ]
            lists = self._translate([Request(sentences[i]) for i, _ in ready], sources)
            for (i, zone), nbest in zip(ready, lists, strict=True):
                whole = [marks[i][zone.opening], *hypothesis_tokens(nbest), marks[i][zone.closing]]
                done[i][zone.opening] = zone.closing + 1, whole
            waiting = [(i, zone) for i, zone in waiting if zone.opening not in done[i]]
        return list(done)

    def _translate(self, requests: Sequence[Request], sources: Sequence[Source]) -> list[NBestList]:
        pieces = [
            [
                Piece(ids, source.in_order, _banned(source))
                for ids in _pieces(source, self.settings.longest_source)
            ]
            for source in sources
        ]
        found = iter(self._search([piece for own in pieces for piece in own]))
        return [
            self._nbest(request, source, _joined(list(islice(found, len(own)))))
            for request, source, own in zip(requests, sources, pieces, strict=True)
        ]

    @torch.inference_mode()
    def score(
        self,
        sentence: SourceSentence,
        translations: Sequence[Sequence[str]],
        unfinished: Collection[int] = (),
    ) -> list[float]:
        """ln p of each translation, given as tokens. The `unfinished` ranks have no end."""
        source = Source.of(sentence, self.source_subwords)
        targets = [source.encode_target(each, self.target_subwords)[0] for each in translations]
        for rank, ids in enumerate(targets):
            if rank not in unfinished or not ids:
                ids.append(SENTENCE_END)
        size = max(1, _SCORED_AT_ONCE // max(map(len, targets), default=1))
        groups = (targets[start : start + size] for start in range(0, len(targets), size))
        return [s for group in groups for s in self.network.score_beginnings(source.ids, group)]

    def search_scores(
        self, sentence: SourceSentence, translations: Sequence[Sequence[str]]
    ) -> list[float]:
        """The scores by which the search would rank these translations."""
        source = Source.of(sentence, self.source_subwords)
        lengths = (len(source.encode_target(t, self.target_subwords)[0]) + 1 for t in translations)
        return list(map(self.search.score, self.score(sentence, translations), lengths))

    def _search(self, pieces: Sequence[Piece]) -> list[list[Found]]:
        """Each piece's translations, best first."""
        sources = [piece.ids for piece in pieces]
        found = {
            index: [Found(list(ids), 0.0, torch.eye(len(ids)))]
            for index, ids in enumerate(sources)
            if all(each in PLACEHOLDERS for each in ids)
        }
        # Sources of about one length end together.
        rest = iter(sorted(range(len(sources)) - found.keys(), key=lambda i: (len(sources[i]), i)))
        width, ratio = self.search.beam_width, _LENGTH_SLACK * self.settings.length_ratio
        size = max(1, _HYPOTHESES_AT_ONCE[self.network.bias.device.type] // width)
        while indexes := list(islice(rest, size)):
            batch = [sources[index] for index in indexes]
            limits = [math.ceil(ratio * len(ids)) + _SPARE_TOKENS for ids in batch]
            banned = torch.tensor([pieces[index].banned for index in indexes])
            results = beam_search(
                self.network,
                batch,
                limits,
                width,
                in_order=[pieces[index].in_order for index in indexes],
                banned=(banned[:, None] & self._restrictions) != 0,
            )
            found.update(zip(indexes, results, strict=True))
        return [sorted(found[i], key=self._score, reverse=True) for i in range(len(sources))]

    @cached_property
    def _restrictions(self) -> torch.Tensor:
        """Of each target subword."""
        spelt = range(PLACEHOLDERS.stop, len(self.target_subwords))
        kinds = (restriction_of(self.target_subwords.spell(index)[0]) for index in spelt)
        return torch.tensor([0] * PLACEHOLDERS.stop + list(map(int, kinds)))

    def _score(self, found: Found) -> float:
        return self.search.score(found.log_probability, len(found.ids) + 1)

    def _nbest(self, request: Request, source: Source, found: Sequence[Found]) -> NBestList:
        nbest = NBestBuilder(self.system, FEATURES)
        positions = torch.tensor(source.positions, dtype=torch.int64)
        for each in sorted(found, key=self._score, reverse=True):
            weights = torch.zeros(len(each.ids), len(source.tokens))
            weights.index_add_(1, positions, each.attention)
            attended = weights.argmax(dim=1).tolist() if each.ids else []
            tokens = source.decode_target(each.ids, attended, self.target_subwords)
            if len(nbest) == request.nbest_size:
                break
            features = each.log_probability, len(each.ids) + 1
            hypothesis = nbest.add([token for token, _ in tokens], features, self._score(each))
            if hypothesis is not None and request.include_attention:
                rows = weights[[step for _, step in tokens]]
                shares = torch.nn.functional.normalize(rows, p=1, dim=1)
                hypothesis.attention.extend(shares.flatten().tolist())
        return nbest.finish()


def _inside(zone: Zone, other: Zone) -> bool:
    return other.opening < zone.opening < other.closing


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
    if not pieces:
        return [Found([], 0.0, torch.zeros(0, 0))]
    rows = (
        [own[min(rank, len(own) - 1)] for own in pieces] for rank in range(max(map(len, pieces)))
    )
    return [
        Found(
            [index for part in row for index in part.ids],
            sum(part.log_probability for part in row),
            torch.block_diag(*(part.attention for part in row)),  # type: ignore[no-untyped-call]
        )
        for row in rows
    ]
