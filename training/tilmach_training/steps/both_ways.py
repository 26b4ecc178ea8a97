"""The other direction of a model: its inputs, and its alignments, which are the first one's."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from tilmach_common.codec.target_codec import target_language
from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.manifest import REVERSE
from tilmach_common.model.system import CHARACTER, MORPHEME, STEM, SUBWORD, WORD
from tilmach_common.text.languages import get_language
from tilmach_formats.corpus import Corpus
from tilmach_formats.pairs import Pair
from tilmach_training.alignment.projection import Tokenised, overlaps
from tilmach_training.corpus.cleaning import CleanPair, Dropped, clean
from tilmach_training.steps.alignments import Units, alignment_folder, wanted_alignments
from tilmach_training.steps.base_model import BaseModel
from tilmach_training.steps.context import WHOLE, TrainingContext
from tilmach_training.steps.inputs import Inputs, built_on, split_off, with_codec
from tilmach_training.steps.planning import has_many_forms, plan_systems
from tilmach_training.tuning.vote_choice import VoteOptions

# The units that may stand for each, the likest first. A token is a Chinese character, or a word.
_AS_SOURCE = {
    WHOLE: (WORD, STEM),
    WORD: (CHARACTER, MORPHEME, STEM, WORD),
    STEM: (STEM, WORD),
    MORPHEME: (MORPHEME, SUBWORD, STEM),
    SUBWORD: (SUBWORD, MORPHEME, STEM),
}
_WORDS, _PIECES = (WHOLE, STEM), (MORPHEME, WORD)


def reversed_inputs(inputs: Inputs) -> Inputs:
    """Monolingual text, a pretrained model and the recognizer are of one direction only."""
    source, base = get_language(inputs.target.tag), None
    memory = list(map(_reversed_corpus, inputs.memory))
    if inputs.base and inputs.base.has(REVERSE):
        base = BaseModel.load(inputs.base.path / REVERSE)
    target = target_language(base.path) if base else with_codec(inputs.source, memory)

    def turned(pairs: Sequence[CleanPair]) -> list[CleanPair]:
        own = (clean([_reversed(p.raw)], source, target, Dropped(), p.corpus) for p in pairs)
        return [pair for each in own for pair in each]

    dev = turned(inputs.dev)
    train, held_out = split_off(turned([*inputs.train, *inputs.held_out]), dev)
    gold, target_gold = inputs.target_morphology, inputs.morphology if target.spaced else None
    is_rich = bool(target_gold) or (target.spaced and has_many_forms(p.target_words for p in train))
    other = replace(
        inputs,
        source=source,
        target=target,
        train=train,
        dev=dev,
        held_out=[] if inputs.has_own_dev else held_out,
        memory=memory,
        dictionaries=list(map(_reversed_corpus, inputs.dictionaries)),
        morphology=gold,
        target_morphology=target_gold,
        is_rich=is_rich,
        systems=plan_systems((), source, has_gold=bool(gold), is_rich=is_rich),
        vote=VoteOptions(inputs.vote.vote, inputs.vote.aligner, None, inputs.vote.keep_repeats),
        monolingual=[],
        pretrained=None,
        reader=None,
        speech=None,
        wake_word=None,
        base=None,
    )
    return built_on(base, other) if base else other


class SharedAlignments:
    """Turns the first direction's links round. `build` runs one of its steps, if need be."""

    def __init__(self, first: TrainingContext, build: Callable[[str], None]) -> None:
        self._first, self._build = first, build

    def __call__(self, context: TrainingContext, units: Units) -> Alignment:
        first, (reads, writes) = self._first, self._likest(units)
        self._build(folder := alignment_folder((reads, writes)))
        old_source, old_target = _source(first, reads), _target(first, writes)
        source, target = _source(context, units[0]), _target(context, units[1])
        ends = AlignedCorpus(old_source.tokens, old_target.tokens, []).linked_positions(
            Alignment.load(first.workspace.scratch / folder)
        )
        shape = len(old_source.tokens.words), len(old_target.tokens.words)
        links = sparse.csr_array((np.ones(len(ends[0])), ends), shape=shape)
        numbers = {(p.corpus, _reversed(p.raw)): i for i, p in enumerate(first.pairs)}
        places = [numbers[pair.corpus, pair.raw] for pair in context.pairs]
        new = (
            overlaps(source, old_target, places) @ links.T @ overlaps(target, old_source, places).T
        )
        rows, columns = new.nonzero()
        # Repeats of a pair have one old sentence, and must not be linked with each other.
        sentences = (
            np.searchsorted(s.tokens.offsets, i, side="right")
            for s, i in ((source, rows), (target, columns))
        )
        own = np.equal(*sentences)
        return Alignment.of_positions(source.tokens, target.tokens, rows[own], columns[own])

    def _likest(self, units: Units) -> Units:
        wishes = _AS_SOURCE[units[1]], _WORDS if units[0] in (WORD, STEM) else _PIECES

        def distance(run: Units) -> int:
            return sum((*wish, unit).index(unit) for wish, unit in zip(wishes, run, strict=True))

        return min(wanted_alignments(self._first), key=distance)


def _source(context: TrainingContext, granularity: str) -> Tokenised:
    vocabulary, tokens = context.sources[granularity]
    keys, (whole, by_word) = vocabulary.spellings(), context.sources[WORD]
    firsts = context.word_starts(granularity)
    spellings = whole.spellings()
    rows = (map(spellings.__getitem__, by_word[i].tolist()) for i in range(len(by_word)))
    words = [[key[1:] for key in row if not key.startswith("+")] for row in rows]
    return Tokenised(words, tokens, firsts, np.array([len(key) - 1 for key in keys]))


def _target(context: TrainingContext, unit: str) -> Tokenised:
    text, fold = context.target_in(unit), context.inputs.target.fold
    words = [list(map(fold, sentence)) for sentence in context.target_sentences]
    letters = np.array([len(token.strip()) for token in text.vocabulary.spellings()])
    return Tokenised(words, text.tokens, text.first_tokens, letters)


def _reversed(pair: Pair) -> Pair:
    html = pair.html and (pair.html[1], pair.html[0])
    return pair._replace(source=pair.target, target=pair.source, html=html)


def _reversed_corpus(corpus: Corpus) -> Corpus:
    return replace(corpus, pairs=list(map(_reversed, corpus.pairs)))
