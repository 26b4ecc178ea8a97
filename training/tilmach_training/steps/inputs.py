"""Reads and checks everything that training uses, before any long step starts."""

import hashlib
import random
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from tilmach_common.codec.target_codec import TargetCodec, morphs_folder, target_language
from tilmach_common.console import say, step
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.system import MORPHEME, PHRASE_BASED, System
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.lines import read_lines
from tilmach_common.text.scripts import main_scripts, sampled_scripts
from tilmach_formats.corpus import Corpus, check_languages, may_write, read_corpora
from tilmach_formats.dictionary import read_dictionaries
from tilmach_lm.settings import LmOptions
from tilmach_pretrained.settings import ChatSettings, PretrainedOptions
from tilmach_recognizer.settings import ReaderOptions, SpeechOptions, WakeWordOptions
from tilmach_segmenter.morphology_file import Analysis, read_morphology
from tilmach_seq2seq.settings import Seq2seqOptions
from tilmach_training.corpus.cleaning import IN_DEV, MAX_CHARACTERS, CleanPair, Dropped, clean
from tilmach_training.steps.base_model import BaseModel
from tilmach_training.steps.planning import has_many_forms, plan_systems
from tilmach_training.tuning.vote_choice import VoteOptions

MIN_PAIRS = 10
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 1_000
_MOST_DEV_PAIRS = 3_000  # more would slow tuning and teach it nothing


@dataclass(frozen=True)
class Inputs:
    """Everything that the user gave to training."""

    source: Language
    target: Language
    train: list[CleanPair]
    dev: list[CleanPair]
    morphology: list[tuple[str, Analysis]] | None
    monolingual: list[tuple[str, ...]]
    systems: tuple[System, ...]  # the phrase-based ones
    vote: VoteOptions
    memory: list[Corpus]  # all of --train as it was written, held out and dropped pairs too
    # The pairs of --train that are in `dev`, with their repeats. Only the final tables learn them.
    held_out: list[CleanPair] = field(default_factory=list)
    dictionaries: list[Corpus] = field(default_factory=list)
    has_own_dev: bool = False  # whether the user gave `dev`
    lm: LmOptions | None = None
    seq2seq: Seq2seqOptions | None = None
    pretrained: PretrainedOptions | None = None
    chat: ChatSettings | None = None
    reader: ReaderOptions | None = None
    speech: SpeechOptions | None = None
    wake_word: WakeWordOptions | None = None
    base: BaseModel | None = None
    is_rich: bool = False  # whether the target has so many forms that its words are cut
    target_morphology: list[tuple[str, Analysis]] | None = None
    both_ways: bool = False

    @property
    def granularities(self) -> tuple[str, ...]:
        """Those that the phrase-based systems read."""
        return tuple(dict.fromkeys(system.reads for system in self.systems))

    def inherits(self, part: str) -> bool:
        """Whether the base model has this optional part, so that the new one needs it too."""
        return self.base is not None and self.base.has(part)

    def fingerprint(self) -> str:
        """Changes whenever the work of an interrupted run would no longer be valid."""
        digest = hashlib.sha256()
        head = (version("tilmach"), self.source.tag, self.target.tag, len(self.train))
        # Not the networks' limits, so that a run can be resumed with other ones.
        networks = (each and each.arch for each in (self.lm, self.seq2seq))
        outside = self.pretrained and (self.pretrained.name, self.pretrained.minutes > 0), self.chat
        base = self.base and self.base.manifest.model_id
        options = (self.systems, self.vote, *networks, outside, base, self.both_ways)
        parts = self.reader, self.speech, self.wake_word
        recognizer = (each and replace(each, minutes=0) for each in parts)
        for item in chain(
            head,
            options,
            recognizer,
            *(corpus.pairs for corpus in (*self.memory, *self.dictionaries)),
            self.dev,
            self.morphology or (),
            self.target_morphology or (),
            self.monolingual,
        ):
            digest.update(ascii(item).encode())
        return digest.hexdigest()


def read_inputs(
    source_tag: str,
    target_tag: str,
    train: Sequence[Path],
    dev: Path | None,
    morphology: Sequence[Path],
    monolingual: Path | None,
    granularities: Sequence[str] = (),
    vote: VoteOptions | None = None,
    encoding: str = "",
    dictionaries: Sequence[Path] = (),
    target_morphology: Sequence[Path] = (),
    base: BaseModel | None = None,
) -> Inputs:
    vote = vote or VoteOptions()
    source, target = get_language(source_tag), get_language(target_tag)
    if source.tag == target.tag:
        raise InvalidInputError(f"--source and --target are both {source.tag}")
    if not train:  # outside voters alone
        return Inputs(source, target, [], [], None, [], (), vote, [])
    gold = read_morphology(morphology, source) if morphology else None
    if target_morphology and not target.spaced:
        raise InvalidInputError(f"{target.tag} has no suffixes, so leave out --target-morphology")
    target_gold = read_morphology(target_morphology, target) if target_morphology else None
    lines = _monolingual_lines(monolingual, encoding, target) if monolingual else []
    word_lists = _read_dictionaries(dictionaries, source, target, encoding)
    memory, name = _read_checked(train, source, target, encoding), " and ".join(map(str, train))
    target = target_language(base.path) if base else with_codec(target, memory, lines)
    pairs, dropped = _cleaned(memory, source, target)
    held_out: list[CleanPair] = []
    if dev:
        dev_pairs, dev_dropped = _cleaned(
            _read_checked([dev], source, target, encoding), source, target
        )
        _report(dev, "tuning", dev_pairs, dev_dropped, least=1)
        if len(dev_pairs) > _MOST_DEV_PAIRS:
            dev_pairs = random.Random(0).sample(dev_pairs, _MOST_DEV_PAIRS)
            say(f"  a sample of {_MOST_DEV_PAIRS:,} is used")
        pairs, repeats = split_off(pairs, dev_pairs)
        for pair in repeats:
            dropped.add(IN_DEV, pair.raw)
    else:
        dev_pairs = _hold_out(pairs)
        pairs, held_out = split_off(pairs, dev_pairs)
        say(f"Holding out {len(dev_pairs):,} pairs of {name} for tuning; the model learns them too")
    _report(name, "training", pairs, dropped, least=MIN_PAIRS)
    _check_script(morphology, gold, (pair.key.split() for pair in pairs), "source")
    _check_script(target_morphology, target_gold, (pair.target_words for pair in pairs), "target")
    is_rich = bool(target_gold) or (target.spaced and has_many_forms(p.target_words for p in pairs))
    inputs = Inputs(
        source,
        target,
        pairs,
        dev_pairs,
        gold,
        _split_monolingual(lines, target, dev_pairs) if lines else [],
        plan_systems(granularities, source, has_gold=bool(gold), is_rich=is_rich),
        vote,
        memory,
        held_out,
        word_lists,
        bool(dev),
        is_rich=is_rich,
        target_morphology=target_gold,
    )
    if vote.base_granularity not in (None, *inputs.granularities):
        names = ", ".join(inputs.granularities)
        raise InvalidInputError(f"--base-granularity must be one of {names}")
    return built_on(base, inputs) if base else inputs


def with_codec(target: Language, memory: Sequence[Corpus], more: Sequence[str] = ()) -> Language:
    if not target.spaced:
        return target
    lines = [strip_tags(pair.target) for corpus in memory for pair in corpus.pairs]
    return TargetCodec.learn(target, [line for line in lines if len(line) <= MAX_CHARACTERS], more)


def built_on(base: BaseModel, inputs: Inputs) -> Inputs:
    """New parts must fit the tables that are kept."""
    base.check_corpus(inputs.train, inputs.dev)
    return replace(
        inputs,
        base=base,
        systems=tuple(base.manifest.of_engine(PHRASE_BASED)),
        vote=base.vote,
        held_out=inputs.held_out if base.knows_held_out_pairs else [],
        is_rich=base.has(morphs_folder(MORPHEME)),
    )


def _check_script(
    files: Sequence[Path],
    gold: Sequence[tuple[str, Analysis]] | None,
    sentences: Iterable[Sequence[str]],
    side: str,
) -> None:
    words = (word for sentence in sentences for word in sentence)
    if gold and set(main_scripts(word for word, _ in gold)).isdisjoint(main_scripts(words)):
        names = " and ".join(map(str, files))
        raise InvalidInputError(f"{names} is not in the script of the {side} sentences")


def _read_checked(
    paths: Sequence[Path], source: Language, target: Language, encoding: str
) -> list[Corpus]:
    corpora = read_corpora(paths, source.tag, target.tag, encoding)
    for corpus in corpora:
        check_languages(corpus, source.tag, target.tag)
        if corpus.left_out or corpus.passed_over or len(corpora) > 1:
            say(corpus.summary)
    return corpora


def _read_dictionaries(
    paths: Sequence[Path], source: Language, target: Language, encoding: str
) -> list[Corpus]:
    dictionaries = read_dictionaries(paths, source.tag, target.tag, encoding) if paths else []
    for dictionary in dictionaries:
        say(dictionary.summary)
    return [dictionary for dictionary in dictionaries if dictionary.pairs]


def _cleaned(
    corpora: Sequence[Corpus], source: Language, target: Language
) -> tuple[list[CleanPair], Dropped]:
    pairs, dropped = list[CleanPair](), Dropped()
    count = sum(len(corpus.pairs) for corpus in corpora)
    with step(f"Reading {count:,} pairs") as progress:
        for number, corpus in enumerate(corpora):
            pairs += clean(progress.track(corpus.pairs), source, target, dropped, number)
    return pairs, dropped


def _hold_out(pairs: list[CleanPair]) -> list[CleanPair]:
    distinct = list({pair.key: pair for pair in pairs}.values())
    count = min(_MOST_HELD_OUT, max(1, int(_HELD_OUT_SHARE * len(distinct))), len(distinct))
    return random.Random(0).sample(distinct, count)


def split_off(
    pairs: list[CleanPair], dev: list[CleanPair]
) -> tuple[list[CleanPair], list[CleanPair]]:
    """Returns the pairs whose source is not in the dev set, and those whose source is."""
    keys = {pair.key for pair in dev}
    return [p for p in pairs if p.key not in keys], [p for p in pairs if p.key in keys]


def _report(
    path: Path | str, use: str, pairs: list[CleanPair], dropped: Dropped, least: int
) -> None:
    say(f"{path}: {len(pairs):,} pairs for {use}")
    for line in dropped.summary():
        say(f"  {line}")
    if len(pairs) < least:
        raise InvalidInputError(
            f"{path} leaves {len(pairs)} usable pairs, and {use} needs at least {least}"
        )


def _monolingual_lines(path: Path, encoding: str, target: Language) -> list[str]:
    lines = list(filter(str.strip, read_lines(path, encoding)))
    scripts = sampled_scripts(lines)
    if not scripts:
        raise InvalidInputError(f"{path} has no text")
    if not may_write(target, scripts):
        raise InvalidInputError(
            f"{path} is in {scripts[0]} script, which {target.tag} does not use. --monolingual "
            "takes text in the target language."
        )
    return lines


def _split_monolingual(
    lines: Sequence[str], target: Language, dev: list[CleanPair]
) -> list[tuple[str, ...]]:
    references = {pair.target_words for pair in dev}
    with step("Reading the monolingual text") as progress:
        split = (
            tuple(map(sys.intern, target.target_words(line))) for line in progress.track(lines)
        )
        sentences = [tokens for tokens in split if tokens and tokens not in references]
        progress.result = f"{len(sentences):,} sentences"
    return sentences
