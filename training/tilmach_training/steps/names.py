"""The step that learns to transcribe names, from those that the corpus and dictionaries hold."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from tilmach_common.console import say, step
from tilmach_common.model.storage import write_json
from tilmach_common.model.system import STEM
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.ngram import kneser_ney
from tilmach_common.ngram.language_model import BackoffModel, LanguageModel
from tilmach_common.text.scripts import script_of
from tilmach_segmenter import transcription
from tilmach_segmenter.bases import readings
from tilmach_segmenter.transcription import NameFinder, NameSettings, Speller, romanised
from tilmach_training.alignment.name_pairs import align_names, possible_name
from tilmach_training.steps.alignments import aligned_corpus, alignment_parts
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.dictionaries import possible_names
from tilmach_training.steps.step import Step

REPORT = "report.json"

_UNIT_ORDER, _LETTER_ORDER = 3, 5
_LEAST_NAMES = 300
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 500
_LEAST_LIKENESS = 0.5  # of held-out spellings to the right ones; below it a copy serves better
_MOST_COPYING = 0.01  # the share of translations with the source's script, if names are respelt
_LIKELY, _POSSIBLE = 0.05, 0.3  # the shares of ordinary words whose letters pass for a name's
_LEAST_ENDING_USES = 3


@dataclass(frozen=True)
class Report:
    """How the transcriber did on names that it had not learnt. It is a record for people."""

    names: int = 0
    exact: float = 0.0
    likeness: float = 0.0  # one less the share of letters to edit
    found: float = 0.0  # the share of names that are told from words without a capital's help


def name_step(context: TrainingContext) -> Step:
    inputs = [*alignment_parts(context, STEM), *context.dictionary_parts]
    return Step(transcription.FOLDER, inputs, partial(_learn, context))


def _learn(context: TrainingContext, folder: Path) -> None:
    report = Report()
    if _respells_names(context):
        with step("Learning to transcribe names") as progress:
            report = _train(context, folder)
            progress.result = f"{report.names:,} names, too few or too irregular to use"
            if (folder / transcription.UNITS).exists():
                progress.result = f"{report.names:,} names; {report.exact:.0%} of new ones exact"
    elif possible_names(context.model) and context.inputs.source.spaced:
        say(
            "  names will be copied, since the corpus's translations often have the source's script"
        )
    write_json(folder / REPORT, asdict(report))


def _respells_names(context: TrainingContext) -> bool:
    """If translations often have the source's script, their readers expect names to be copied."""
    scripts = context.corpus_segmenter.scripts
    copying = sum(
        any(script_of(word) in scripts for word in pair.target_words) for pair in context.pairs
    )
    return context.inputs.source.spaced and copying <= _MOST_COPYING * len(context.pairs)


def _train(context: TrainingContext, folder: Path) -> Report:
    pairs = sorted({*possible_names(context.model), *_corpus_pairs(context)})
    aligned = align_names(pairs, syllabic=not context.inputs.target.spaced)
    spellings: dict[str, list[list[str]]] = defaultdict(list)
    for index, units in sorted(aligned.items()):
        spellings[pairs[index][0]].append(units)
    if len(spellings) < _LEAST_NAMES:
        return Report(len(spellings))
    rest, held_out = _split(list(spellings))
    speller = Speller(_opened((units for name in rest for units in spellings[name]), _UNIT_ORDER))
    likenesses = [
        max(
            Levenshtein.normalized_similarity(guess, transcription.spelling_of(units))
            for units in spellings[name]
        )
        for name, guess in zip(held_out, map(speller.spell, held_out), strict=True)
    ]
    exact, likeness = likenesses.count(1) / len(held_out), float(np.mean(likenesses))
    if likeness < _LEAST_LIKENESS:
        return Report(len(spellings), exact, likeness)
    _save(aligned.values(), _UNIT_ORDER, folder / transcription.UNITS)
    return Report(len(spellings), exact, likeness, _train_finder(context, spellings, folder))


def _corpus_pairs(context: TrainingContext) -> Iterator[tuple[str, str]]:
    """Each stem with the run of target tokens that it is most often linked to."""
    corpus, stems = aligned_corpus(context, STEM), context.table_source(STEM)[0].spellings()
    sources, _ = corpus.linked_positions(corpus.alignments[-1])
    firsts, lasts = corpus.linked_spans(corpus.alignments[-1])
    whole = np.flatnonzero(lasts - firsts + 1 == np.bincount(sources, minlength=len(firsts)))
    text, tokens = corpus.target.words.tolist(), context.target.vocabulary.spellings()
    runs: dict[int, Counter[tuple[int, ...]]] = defaultdict(Counter)
    for stem, first, last in np.column_stack((corpus.source.words, firsts, lasts))[whole].tolist():
        runs[stem][tuple(text[first : last + 1])] += 1
    for stem, own in runs.items():
        translation = [tokens[token] for token in own.most_common(1)[0][0]]
        if pair := possible_name(stems[stem][1:], translation, context.inputs.source):
            yield pair


def _train_finder(context: TrainingContext, names: Collection[str], folder: Path) -> float:
    """Returns the share of held-out names that it finds."""
    source, segmenter = context.inputs.source, context.corpus_segmenter
    stems = {word: segmenter.analyse(word).stem for word in sorted(segmenter.known_words)}
    ordinary = {stem for stem in set(stems.values()) if romanised(stem, source) not in names}
    # Whole stems are held out, since an unknown word has no relative in the corpus.
    held_out_stems = set(_split(sorted(ordinary))[1])
    words = [word for word, stem in stems.items() if stem in ordinary]
    letters = {word: romanised(word, source) for word in words}
    other_names, held_out_names = _split(list(names))
    finder = NameFinder(
        source,
        _opened(other_names, _LETTER_ORDER),
        _opened((letters[w] for w in words if stems[w] not in held_out_stems), _LETTER_ORDER),
        _endings(context, words),
    )
    one_of_each = {stems[word]: word for word in words if stems[word] in held_out_stems}
    odds = [
        finder.best_reading(readings(word, segmenter.analyse(word), source))[1]
        for word in one_of_each.values()
    ]
    likely, possible = np.quantile(odds or [0], (1 - _LIKELY, 1 - _POSSIBLE)).tolist()
    NameSettings(finder.endings, likely, possible).save(folder)
    _save(names, _LETTER_ORDER, folder / transcription.NAME_LETTERS)
    _save(letters.values(), _LETTER_ORDER, folder / transcription.WORD_LETTERS)
    return float(np.mean([finder.odds(name, name) >= likely for name in held_out_names]))


def _endings(context: TrainingContext, words: Sequence[str]) -> dict[str, float]:
    """How often each ending of a noun stands on a base that other words have too."""
    segmenter, source = context.corpus_segmenter, context.inputs.source
    forms = [
        [r for r in readings(word, segmenter.analyse(word), source) if not r.is_verb]
        for word in words
    ]
    bases = Counter(base for own in forms for base in {reading.base for reading in own})
    uses = Counter(
        max((r.ending for r in own if bases[r.base] > 1), key=len, default="") for own in forms
    )
    return {"": 0.0} | {
        ending: math.log(count / max(uses.values()))
        for ending, count in uses.items()
        if ending and count >= _LEAST_ENDING_USES
    }


def _split(items: list[str]) -> tuple[list[str], list[str]]:
    """Those to learn from, and those that are held out."""
    random.Random(0).shuffle(items)
    count = min(_MOST_HELD_OUT, int(_HELD_OUT_SHARE * len(items)))
    return items[count:], items[:count]


def _estimate(text: Iterable[Iterable[str]], order: int) -> tuple[BackoffModel, Vocabulary]:
    vocabulary = Vocabulary()
    return kneser_ney.estimate(vocabulary.encode(text), len(vocabulary), order), vocabulary


def _opened(text: Iterable[Iterable[str]], order: int) -> LanguageModel:
    model, vocabulary = _estimate(text, order)
    return LanguageModel(vocabulary, model.open())


def _save(text: Iterable[Iterable[str]], order: int, folder: Path) -> None:
    model, vocabulary = _estimate(text, order)
    model.save(folder, vocabulary)
