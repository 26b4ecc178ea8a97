"""The steps of the target's codec: its conventions, its morphs and its recaser."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from tilmach_common.codec.casing import Aligned, Recaser
from tilmach_common.codec.target_codec import (
    CONVENTIONS_FOLDER,
    RECASER_FOLDER,
    TargetCodec,
    morphs_folder,
)
from tilmach_common.console import step
from tilmach_common.model.content import NEGATION_FOLDER
from tilmach_common.model.system import MORPHEME, STEM, SUBWORD, WORD
from tilmach_common.text import copied_atoms
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import main_scripts, script_of
from tilmach_common.text.writing import MARKED_SUFFIX
from tilmach_common.v1.common_pb2 import TOKEN_KIND_SUFFIX
from tilmach_segmenter import segmenter
from tilmach_segmenter.analysis import LONGEST_WORD
from tilmach_segmenter.morphotactics import Segmentation
from tilmach_segmenter.restoration import StemRestorer
from tilmach_segmenter.supervised import RankingAnalyser
from tilmach_segmenter.unsupervised import MorfessorAnalyser
from tilmach_training.codec.allomorphs import find_vowels
from tilmach_training.codec.cutting import morphs_of
from tilmach_training.codec.stem_changes import with_change_in_stem, with_changed_stems
from tilmach_training.steps.alignments import aligned_corpus, alignment_parts
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Given, Step

Analyses = dict[str, Segmentation]

_CORPUS_WEIGHT = 1.0  # Morfessor's
_COMMON = 20  # uses, from which a word is a subword of its own


def codec_steps(context: TrainingContext) -> list[Step]:
    codec, inputs = context.inputs.target, context.inputs
    if not isinstance(codec, TargetCodec):
        return []
    steps = [Step(CONVENTIONS_FOLDER, [Given.CORPUS], codec.conventions.save)]
    if inputs.is_rich:
        unsupervised = cache(partial(_unsupervised, context))
        needs: list[str | Given] = [
            Given.CORPUS,
            Given.MORPHOLOGY,
            segmenter.FOLDER,
            NEGATION_FOLDER,
        ]
        for unit in {MORPHEME, *(system.writes for system in inputs.systems)} - {WORD}:
            steps.append(
                Step(morphs_folder(unit), needs, partial(_cut, context, unit, unsupervised))
            )
    if codec.conventions.cases:
        learn = partial(_train_recaser, context, codec)
        steps.append(Step(RECASER_FOLDER, alignment_parts(context, STEM), learn))
    return steps


def _words(context: TrainingContext) -> Counter[str]:
    counts = Counter(word for words in context.target_sentences for word in words)
    scripts = main_scripts(filter(str.isalpha, counts.elements()))
    return Counter(
        {
            word: count
            for word, count in counts.items()
            if word.isalpha()
            and word == word.lower()
            and len(word) <= LONGEST_WORD
            and script_of(word) in scripts
        }
    )


def _cut(
    context: TrainingContext, unit: str, unsupervised: Callable[[], Analyses], folder: Path
) -> None:
    with step(f"Finding the target's {unit}s") as progress:
        words, gold = _words(context), context.inputs.target_morphology
        vowels = find_vowels(words)
        if gold and unit == MORPHEME:
            # Its words are real too, and show more of the sound changes.
            words.update({word: 0 for word, _ in gold if word.isalpha()})
            analyses = _supervised(context, words)
        else:
            analyses = with_changed_stems(unsupervised(), vowels)
        if unit == SUBWORD:
            analyses |= {w: Segmentation((w,), (w,)) for w, n in words.items() if n >= _COMMON}
        morphs = morphs_of(words, analyses, vowels, context.negations.target)
        replace(morphs, marked=_marked_suffixes(context)).save(folder)
        progress.result = f"{len(morphs.words):,} of {len(words):,} words are cut"


def _unsupervised(context: TrainingContext) -> Analyses:
    words = _words(context)
    analyser = next(MorfessorAnalyser.candidates(words, [_CORPUS_WEIGHT]))
    return {word: analyser.analyses(word)[0][0] for word in words}


def _supervised(context: TrainingContext, words: Counter[str]) -> Analyses:
    """The source's analyser, with the stems' vowels restored as it does."""
    language, folder = get_language(context.inputs.target.tag), context.workspace.scratch / "ranker"
    RankingAnalyser.train(context.inputs.target_morphology or (), words, language, folder)
    analyser = RankingAnalyser(folder, words, language)
    analyses = {word: analyser.analyses(word)[0][0] for word in words}
    restorer = StemRestorer.estimate(analyses.values(), language)
    for word, (pieces, morphs) in analyses.items():
        stems = restorer.stems(analyses[word])
        stem = max(stems, key=stems.__getitem__)
        analyses[word] = with_change_in_stem(Segmentation(pieces, (stem, *morphs[1:])))
    return analyses


def _marked_suffixes(context: TrainingContext) -> dict[str, list[str]]:
    """By their host, and by its last sign if it is not read as it is written."""
    counts = defaultdict[str, Counter[str]](Counter)
    for pair in context.pairs:
        for host, suffix in pairwise(pair.target_words):
            if MARKED_SUFFIX.fullmatch(suffix):
                counts[host][suffix] += 1
                if host[-1].isupper() or host[-1].isdigit():
                    counts[host[-1]][suffix] += 1
    return {host: [suffix for suffix, _ in own.most_common()] for host, own in counts.items()}


def _train_recaser(context: TrainingContext, codec: TargetCodec, folder: Path) -> None:
    alignment, corpus = aligned_corpus(context, STEM).alignments[-1], []
    with step("Learning the target's capitals") as progress:
        for index, pair in enumerate(progress.track(context.pairs)):
            view = context.corpus_segmenter.segment_line(pair.raw.source, [WORD]).views[WORD]
            source = [token for token in view.tokens if token.kind != TOKEN_KIND_SUFFIX]
            atoms = [token for token in source if token.atom_class]
            parts = copied_atoms.target_words(pair.raw.target, atoms, codec, as_written=True)
            words = [part if isinstance(part, str) else part.surface for part in parts]
            links: list[list[int]] = [[] for _ in words]
            for i, j in alignment.links[slice(*alignment.offsets[index : index + 2])].tolist():
                links[j].append(i)
            corpus.append(Aligned(words, links, source))
        Recaser.train(codec.truecaser, corpus, folder)
