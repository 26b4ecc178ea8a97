"""Tilmach's hot loops. Long calls release the GIL and watch a Deadline."""

from collections.abc import Sequence
import enum
from typing import Annotated, overload

import numpy
from numpy.typing import NDArray


class DamagedModel(Exception):
    pass

class DeadlineExceeded(TimeoutError):
    pass

class Deadline:
    @overload
    def __init__(self) -> None: ...

    @overload
    def __init__(self, seconds: float) -> None: ...

    def cancel(self) -> None: ...

    def remaining(self) -> float: ...

    def check(self) -> None: ...

class NgramModel:
    def __init__(self, unigrams: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu', writable=False)], contexts: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu', writable=False)], table: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu', writable=False)]) -> None: ...

    def score_sentence(self, words: Sequence[int]) -> float: ...

    def best_successors(self) -> Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu')]: ...

    @property
    def sentence_start(self) -> int: ...

    def advance(self, state: int, words: Sequence[int]) -> list[tuple[float, int]]:
        """For each word, its ln p in this state, and the state after it."""

    def score_phrases(self, words: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]) -> list[float]: ...

SKIPPED_WORD: int = 4294967295

def hash_transitions(transitions: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu', writable=False)], contexts: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu')], table: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu')]) -> None: ...

class KenlmLevel:
    def __init__(self, start: int, size: int, record_bits: int, word_bits: int = 0, child_bits: int = 0, probability_bits: int = 0, backoff_bits: int = 0, probability_bins: int = 0, backoff_bins: int = 0, high_bits_start: int = 0, high_bits_count: int = 0) -> None: ...

class KenlmModel:
    def __init__(self, file: Annotated[NDArray[numpy.uint8], dict(shape=(None,), order='C', device='cpu', writable=False)], levels: Sequence[KenlmLevel], *, is_trie: bool) -> None: ...

class LmMember:
    @overload
    def __init__(self, model: NgramModel, words: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]) -> None: ...

    @overload
    def __init__(self, model: KenlmModel, words: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]) -> None: ...

def combine_models(members: Sequence[tuple[LmMember, float, float]]) -> NgramModel:
    """
    Sums members, each with its weight and that of its unknown words. The result is for one thread.
    """

class PhraseTable:
    def __init__(self, trie: Annotated[NDArray[numpy.uint64], dict(shape=(None,), order='C', device='cpu', writable=False)], first_pair: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], records: Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu', writable=False)], scores: Annotated[NDArray[numpy.float32], dict(shape=(None, None), order='C', device='cpu', writable=False)], words: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], links: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)] | Annotated[NDArray[numpy.uint8], dict(shape=(None,), order='C', device='cpu', writable=False)], reorderings: Annotated[NDArray[numpy.float32], dict(shape=(None, 6), order='C', device='cpu', writable=False)]) -> None:
        """A table with links of a byte is packed."""

    def translations(self, source: Sequence[int]) -> list[tuple[list[int], list[int], list[float]]]:
        """The words, links and scores of each pair with this source phrase."""

    @property
    def score_count(self) -> int: ...

MAX_SOURCE_PHRASE_LENGTH: int = 32

class ForcedSpan:
    def __init__(self, start: int, end: int, words: Sequence[int], is_atom: bool = False, stand_ins: Sequence[Sequence[int]] = []) -> None: ...

    @property
    def start(self) -> int: ...

    @property
    def words(self) -> list[int]: ...

class WordFlag(enum.IntEnum):
    PUNCTUATION = 1

    NEGATION = 2

    ATOM_CLASS = 4

    FIRST_FREE = 8

class SourceContent:
    def __init__(self, importance: float, fertility: float, negates: bool, banned: int) -> None: ...

class UserChoice:
    def __init__(self, position: int, chosen: Sequence[int], usual: Sequence[int], firmness: float) -> None: ...

    @property
    def position(self) -> int: ...

    @property
    def chosen(self) -> list[int]: ...

    @property
    def usual(self) -> list[int]: ...

    @property
    def firmness(self) -> float: ...

class Evidence:
    @overload
    def __init__(self) -> None: ...

    @overload
    def __init__(self, sentence: Sequence[int], sources: Sequence[int], source_lengths: Sequence[int], targets: Sequence[int], target_lengths: Sequence[int], links: Sequence[int], link_counts: Sequence[int], weights: Sequence[float], trust: float, flags: Sequence[int], choices: Sequence[UserChoice]) -> None: ...

class Sense:
    def __init__(self, start: int, stem_end: int, end: int, words: Sequence[int], share: float, features: Sequence[float]) -> None: ...

class Barrier:
    def __init__(self, start: int, position: int, end: int) -> None: ...

class SourceSentence:
    def __init__(self, words: Sequence[int], copies: Sequence[Sequence[int]], forced_spans: Sequence[ForcedSpan], walls: Sequence[int], zones: Sequence[tuple[int, int]] = [], ordered: Sequence[int] = [], content: Sequence[SourceContent] = [], blocks: Sequence[tuple[int, int]] = [], barriers: Sequence[Barrier] = [], evidence: Evidence = ..., senses: Sequence[Sense] = []) -> None: ...

class SearchOptions:
    def __init__(self, *, pop_limit: int = 1000, stack_size: int = 200, beam_threshold: float = -11.512925148010254, table_limit: int = 20, distortion_limit: int = 6, distinct: bool = True, final_jump: bool = False) -> None: ...

    @property
    def pop_limit(self) -> int: ...

    @property
    def stack_size(self) -> int: ...

    @property
    def table_limit(self) -> int: ...

    @property
    def distortion_limit(self) -> int: ...

    @property
    def final_jump(self) -> bool: ...

class Origin(enum.IntEnum):
    TRANSLATED = 0

    COPIED = 1

    FORCED = 2

class TargetToken:
    @property
    def word(self) -> int: ...

    @property
    def origin(self) -> Origin: ...

    @property
    def source_positions(self) -> list[int]: ...

class PhraseUse:
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...

    @property
    def target_length(self) -> int: ...

class Translation:
    @property
    def tokens(self) -> list[int]: ...

    @property
    def phrases(self) -> list[PhraseUse]: ...

    @property
    def features(self) -> list[float]: ...

    @property
    def score(self) -> float: ...

class NBestList:
    @property
    def tokens(self) -> list[TargetToken]: ...

    @property
    def translations(self) -> list[Translation]: ...

    def token_rows(self) -> list[tuple[int, int, list[int]]]:
        """Each token's word, origin and source positions, at once."""

class OptionList:
    @property
    def spans(self) -> list[int]: ...

    @property
    def words(self) -> list[int]: ...

    @property
    def lengths(self) -> list[int]: ...

    @property
    def scores(self) -> list[float]: ...

    @property
    def reorderings(self) -> list[float]: ...

def decoder_feature_names() -> list[str]: ...

def decode(sentence: SourceSentence, table: PhraseTable, lm: NgramModel, flags: Annotated[NDArray[numpy.uint8], dict(shape=(None,), order='C', device='cpu', writable=False)], weights: Sequence[float], options: SearchOptions, nbest_size: int, deadline: Deadline, all_features: bool = True) -> NBestList: ...

def list_options(sentence: SourceSentence, table: PhraseTable, lm: NgramModel, flags: Annotated[NDArray[numpy.uint8], dict(shape=(None,), order='C', device='cpu', writable=False)], weights: Sequence[float], table_limit: int) -> OptionList: ...

class Ballots:
    def __init__(self, tokens: Annotated[NDArray[numpy.uint32], dict(shape=(None, 5), order='C', device='cpu', writable=False)], hypotheses: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], systems: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], posteriors: Annotated[NDArray[numpy.float32], dict(shape=(None,), order='C', device='cpu', writable=False)], priors: Annotated[NDArray[numpy.float32], dict(shape=(None,), order='C', device='cpu', writable=False)], word_count: int) -> None: ...

class NgramVotes:
    def __init__(self, ballots: Ballots) -> None: ...

VOTE_ORDER: int = 4

def consensus_bleu(ballots: Ballots, votes: NgramVotes) -> list[float]: ...

class Alignments:
    def __init__(self, links: Sequence[Sequence[int]]) -> None: ...

    @property
    def links(self) -> list[list[int]]: ...

class IhmmOptions:
    def __init__(self, *, jump_exponent: float = 2.0, null_transition: float = 0.10000000149011612, null_emission: float = 0.05000000074505806) -> None: ...

def align_ihmm(ballots: Ballots, backbone: int, similarity: Annotated[NDArray[numpy.float32], dict(shape=(None, None), order='C', device='cpu', writable=False)], options: IhmmOptions, deadline: Deadline) -> Alignments: ...

def align_ter(ballots: Ballots, backbone: int, deadline: Deadline) -> Alignments: ...

class Arc:
    @property
    def token(self) -> int: ...

    @property
    def votes(self) -> list[float]: ...

    @property
    def confidence(self) -> float: ...

KEPT_NEGATION_BIT: int = 62

ADDED_NEGATION_BIT: int = 63

EMPTY_ARC: int = 4294967295

class ConfusionNetwork:
    def __init__(self, ballots: Ballots, backbone: int, alignments: Alignments) -> None: ...

    @property
    def backbone_system(self) -> int: ...

    @property
    def slots(self) -> list[list[Arc]]: ...

class NetworkSearchOptions:
    def __init__(self, *, stack_size: int = 30, beam_threshold: float = -11.512925148010254) -> None: ...

class NetworkPath:
    @property
    def network(self) -> int: ...

    @property
    def arcs(self) -> list[int]: ...

    @property
    def words(self) -> list[tuple[int, float]]: ...

    @property
    def features(self) -> list[float]: ...

    @property
    def score(self) -> float: ...

class SentenceLm:
    def __init__(self, model: NgramModel, words: Sequence[int], phrases: Sequence[Sequence[int]] = []) -> None: ...

FIRST_PHRASE: int = 2147483648

class SentenceCache:
    def __init__(self, evidence: Evidence, words: Sequence[int]) -> None: ...

def network_feature_names(lms: Sequence[str], systems: Sequence[str]) -> list[str]: ...

def search_networks(networks: Sequence[ConfusionNetwork], votes: NgramVotes, lms: Sequence[SentenceLm], cache: SentenceCache, word_scores: Sequence[Sequence[float]], importances: Sequence[float], weights: Sequence[float], options: NetworkSearchOptions, nbest_size: int, deadline: Deadline) -> list[NetworkPath]: ...

FIRST_FIXED: int = 1073741824

class AlignmentOptions:
    def __init__(self, *, scale: float, lm_weight: float, adaptation_weight: float, reordering_scale: float, forward_jump: float, backward_jump: float, jump_power: float, zone_break: float, omission: float, omission_per_importance: float, insertion: float, substitution: float, late_start: float, early_end: float, beam_size: int) -> None: ...

class PhraseSource:
    def __init__(self, spans: Annotated[NDArray[numpy.uint32], dict(shape=(None, 2), order='C', device='cpu', writable=False)], symbols: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], scores: Annotated[NDArray[numpy.float32], dict(shape=(None,), order='C', device='cpu', writable=False)], reorderings: Annotated[NDArray[numpy.float32], dict(shape=(None, 6), order='C', device='cpu', writable=False)], positions: Sequence[tuple[float, int, int]], weight: float, options: AlignmentOptions, finishing: AlignmentOptions | None) -> None: ...

class PrefixState:
    pass

class Predictor:
    def __init__(self, lm: NgramModel, successors: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], evidence: Evidence, stand_ins: Sequence[Sequence[int]], sources: Sequence[PhraseSource]) -> None: ...

    def start(self) -> PrefixState: ...

    def advance(self, state: PrefixState, token: Sequence[tuple[int, float]]) -> PrefixState: ...

    def candidates(self, state: PrefixState, wanted: Sequence[int], count: int) -> list[tuple[int, float]]: ...

    def finish(self, state: PrefixState, source: int) -> list[int]: ...

class HmmAligner:
    @overload
    def __init__(self) -> None: ...

    @overload
    def __init__(self, base: HmmAligner) -> None: ...

    def align(self, views: Sequence[Sequence[int]], target: Sequence[int], word_lengths: Sequence[int]) -> list[int]:
        """The source and the target position of each link, in turn."""

class InvertedIndex:
    def __init__(self) -> None: ...

    def add(self, terms: Sequence[int]) -> int: ...

    def remove(self, document: int) -> None: ...

    def search(self, terms: Sequence[int], count: int) -> list[int]: ...

class Examples:
    def __init__(self, view_count: int) -> None: ...

    def __len__(self) -> int: ...

    def add(self, views: Sequence[Sequence[int]], target: Sequence[int], links: Sequence[int]) -> int: ...

    def add_corpus(self, views: Sequence[tuple[Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]]], targets: tuple[Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]], links: Annotated[NDArray[numpy.uint32], dict(shape=(None, 2), order='C', device='cpu', writable=False)], link_offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]) -> None: ...

    def remove(self, index: int) -> None: ...

    def count_in(self, aligner: HmmAligner, start: int, end: int, weight: float) -> None: ...

    def search(self, views: Sequence[Sequence[int]], relatives: Sequence[int], nearest: int, per_word: int) -> list[tuple[int, float]]:
        """The index and similarity of each example, the most similar first."""

    def targets(self, indexes: Sequence[int]) -> tuple[list[int], list[int]]:
        """The examples' target words, and their offsets."""

    def sources(self, indexes: Sequence[int], views: Sequence[Sequence[int]], relatives: Sequence[int], view: int) -> tuple[list[int], list[int], list[int], list[int]]:
        """The examples' tokens in one view and their links, each with offsets."""

def find_choices(stems: Sequence[int], trained: Examples, learnt: Examples, worths: Sequence[tuple[int, float]]) -> list[UserChoice]:
    """`stems` is a sentence's view of stems."""

class TermTrie:
    def __init__(self, terms: Sequence[Sequence[int]]) -> None: ...

def prefix_search(scores: Annotated[NDArray[numpy.float32], dict(shape=(None, None), order='C', device='cpu', writable=False)], lm: NgramModel, lm_words: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], space: int, terms: TermTrie, *, width: int, lm_weight: float, lm_floor: float, label_bonus: float, term_bonus: float, threshold: float) -> tuple[list[int], list[int]]:
    """The best labels, and the frame at which each begins."""

class BeamHypothesis:
    @property
    def tokens(self) -> list[int]: ...

    @property
    def rows(self) -> list[int]: ...

    @property
    def log_probability(self) -> float: ...

class Beam:
    def __init__(self, *, width: int, max_length: int, end: int, first_word: int, owed: Sequence[int], in_order: bool, banned: Sequence[int]) -> None: ...

    def advance(self, scores: Annotated[NDArray[numpy.float32], dict(shape=(None, None), order='C', device='cpu', writable=False)]) -> tuple[Annotated[NDArray[numpy.int64], dict(shape=(None,), order='C', device='cpu')], Annotated[NDArray[numpy.int64], dict(shape=(None,), order='C', device='cpu')]]: ...

    @property
    def finished(self) -> list[BeamHypothesis]: ...

def extract_phrases(source_offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], target_offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], alignments: Sequence[tuple[Annotated[NDArray[numpy.uint32], dict(shape=(None, 2), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]]], max_source_length: int, max_target_length: int, max_unaligned: int) -> tuple[Annotated[NDArray[numpy.uint32], dict(shape=(None, 6), order='C', device='cpu')], Annotated[NDArray[numpy.uint32], dict(shape=(None, 1), order='C', device='cpu')]]: ...

def grow_diag_final_and(forward: Annotated[NDArray[numpy.uint32], dict(shape=(None, 2), order='C', device='cpu', writable=False)], forward_offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], reverse: Annotated[NDArray[numpy.uint32], dict(shape=(None, 2), order='C', device='cpu', writable=False)], reverse_offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]) -> tuple[Annotated[NDArray[numpy.uint32], dict(shape=(None, 2), order='C', device='cpu')], Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu')]]: ...

def ngram_matches(words: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], offsets: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)], reference: Annotated[NDArray[numpy.uint32], dict(shape=(None,), order='C', device='cpu', writable=False)]) -> Annotated[NDArray[numpy.uint32], dict(shape=(None, 4), order='C', device='cpu')]: ...

def count_ter_edits(hypothesis: Sequence[int], reference: Sequence[int]) -> int: ...
