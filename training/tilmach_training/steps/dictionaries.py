"""The step that merges the user's dictionaries, and keeps the pairs that may be names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path, PurePath

from tilmach_common.console import counted, say, step
from tilmach_common.model.storage import read_typed, write_json
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import main_scripts, script_of
from tilmach_formats.corpus import Corpus
from tilmach_segmenter import dictionary, segmenter
from tilmach_segmenter.bases import readings
from tilmach_segmenter.dictionary import DictionarySettings, Entry
from tilmach_training.alignment.name_pairs import align_names, possible_name
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Given, Step
from tilmach_training.steps.weighing import pair_weights, weight_parts

_Pair = tuple[str, tuple[str, ...]]  # a headword, and the tokens of a translation

_POSSIBLE_NAMES = "possible_names.json"
_SAMPLE = 3_000  # pairs of a file, to tell whether it lists names
_NAME_SHARE = 0.6
_MOST_ENTRIES = 16  # of a headword


def dictionary_steps(context: TrainingContext) -> list[Step]:
    if not context.dictionary_parts:
        return []
    return [
        Step(
            dictionary.FOLDER,
            [Given.DICTIONARIES, Given.CORPUS, segmenter.FOLDER, *weight_parts(context)],
            partial(_merge, context),
        )
    ]


def possible_names(model: Path) -> list[tuple[str, str]]:
    """The dictionaries' pairs of single words, with their sources romanised."""
    path = model / dictionary.FOLDER / _POSSIBLE_NAMES
    return read_typed(path, list[tuple[str, str]]) if path.exists() else []


def _merge(context: TrainingContext, folder: Path) -> None:
    inputs = context.inputs
    source, target, files = inputs.source, inputs.target, inputs.dictionaries
    scripts = main_scripts(pair.key for pair in inputs.train)
    with step("Merging the dictionaries") as progress:
        pairs = [list(_pairs(file, source, target)) for file in progress.track(files)]
        names = [list(dict.fromkeys(_possible_names(own, source))) for own in pairs]
        write_json(folder / _POSSIBLE_NAMES, sorted(set().union(*names)), indent=None)
        pairs = [[pair for pair in own if script_of(pair[0]) in scripts] for own in pairs]
        used = [number for number, own in enumerate(pairs) if own]
        shares = _name_shares(names, target)
        name_lists = [new for new, old in enumerate(used) if shares[old] >= _NAME_SHARE]
        settings = DictionarySettings([PurePath(files[n].name).name for n in used], name_lists)
        entries = _entries([pairs[number] for number in used], _uses(context))
        dictionary.save_dictionary(entries, settings, folder)
        progress.result = counted(len(entries), "headword")
    for file, own in zip(files, pairs, strict=True):
        if len(own) < len(file.pairs) / 2:
            say(f"  {file.name} is not in the source's script, so it can only teach names")


def _pairs(file: Corpus, source: Language, target: Language) -> Iterator[_Pair]:
    """Each headword as the segmenter would write it, with its translation's tokens."""
    has_case = not all(pair.source.isupper() for pair in file.pairs)
    for pair in file.pairs:
        headword = " ".join(map(source.key, source.words(pair.source)))
        if has_case and pair.source.isupper() and headword.isalpha():
            headword = headword.upper()  # WHO is not "who"
        tokens = tuple(target.tokens(target.target_words(pair.target)))
        if headword and tokens:
            yield headword, tokens


def _possible_names(pairs: Sequence[_Pair], source: Language) -> Iterator[tuple[str, str]]:
    return filter(
        None, (possible_name(headword.lower(), tokens, source) for headword, tokens in pairs)
    )


def _name_shares(files: Sequence[Sequence[tuple[str, str]]], target: Language) -> list[float]:
    samples = [own[:: 1 + len(own) // _SAMPLE] for own in files]
    pairs = list(dict.fromkeys(pair for sample in samples for pair in sample))
    names = {pairs[index] for index in align_names(pairs, syllabic=not target.spaced)}
    return [len(names.intersection(sample)) / max(1, len(sample)) for sample in samples]


def _uses(context: TrainingContext) -> dict[str, float]:
    """How often the corpus has a word that may be a form of each base."""
    pairs, weights = context.inputs.train, pair_weights(context)
    words, bases = defaultdict[str, float](float), defaultdict[str, float](float)
    for pair, weight in zip(
        pairs, repeat(1) if weights is None else weights.tolist(), strict=False
    ):
        for word in pair.key.split():
            words[word] += weight
    for word in words.keys() & context.corpus_segmenter.known_words:
        forms = readings(word, context.corpus_segmenter.analyse(word), context.inputs.source)
        for base in {each.base for each in forms if not each.is_doubtful}:
            bases[base] += words[word]
    return bases


def _entries(files: Sequence[Sequence[_Pair]], uses: Mapping[str, float]) -> dict[str, list[Entry]]:
    # By headword, translation and file. A file lists its best translation first.
    weights: dict[str, dict[tuple[str, ...], dict[int, float]]] = defaultdict(dict)
    for number, pairs in enumerate(files):
        ranks = Counter[str]()
        for headword, tokens in dict.fromkeys(pairs):
            ranks[headword] += 1
            weights[headword].setdefault(tokens, {})[number] = ranks[headword] ** -0.5
    return {
        headword: sorted(
            (
                Entry(
                    list(t), list(own), round(sum(own.values()), 2), round(uses.get(headword, 0), 1)
                )
                for t, own in senses.items()
            ),
            key=lambda entry: -entry.weight,
        )[:_MOST_ENTRIES]
        for headword, senses in weights.items()
    }
