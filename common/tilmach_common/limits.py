"""The limits that every service and client shares. The contracts document the same numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tilmach_common.errors import InvalidInputError

MAX_TEXT_CHARACTERS = 100_000
MAX_BATCH_CHARACTERS = 500_000
MAX_CONTEXT_CHARACTERS = 10_000
MAX_BATCH_SIZE = 1_000
MAX_SENTENCE_TOKENS = 1_000
MAX_SENSES = 50  # of one word
MAX_FORCED_TOKENS = 100
MAX_EXAMPLE_PAIRS, MAX_EXAMPLE_CHARACTERS = 20, 1_000  # with a sentence, for an outside voter
MAX_NBEST_SIZE = 1_000
MAX_VOTED_WORDS = 5_000  # the combiner compares every pair
MAX_SCORED_SENTENCES = 10_000
MAX_SCORED_TOKENS = 2_000_000
MAX_ALTERNATIVES = 20
MAX_REQUEST_TERMS = 10_000
MAX_TERM_CHARACTERS = 200
MAX_FILE_BYTES = 20 * 2**20  # of a document to translate
MAX_FILE_CHARACTERS = 2_000_000  # of its text
MAX_FILE_SEGMENTS = 100_000
MAX_FILE_ITEMS = 200_000  # values or blocks, text or not, where a reader holds them all
MAX_FILE_DEPTH = 64  # of values inside one another
MAX_HTML_TAGS = 400_000
MAX_XML_NODES = 1_000_000  # of an Office file, in the piece of it that is held at once
MAX_CHART_DATA_BYTES = 20 * 2**20  # unpacked, of the workbooks behind the charts of one file
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_RECOGNIZED_BYTES = 200 * 2**20  # of a scan or a recording that is sent to a server
MAX_PAGES = 1_000
MAX_PAGE_PIXELS, MAX_PAGE_SIDE = 80_000_000, 20_000
MAX_DICTATED_SECONDS = 10  # in one message
MAX_MESSAGE_BYTES = 128 * 2**20
MAX_REQUEST_BYTES = 16 * 2**20  # to the gateway; the limits above allow no more
MAX_HELD_BYTES = 256 * 2**20  # of all requests in a service
MAX_READS = MAX_HELD_BYTES // MAX_REQUEST_BYTES  # requests that the gateway reads at once
MAX_CONCURRENT_CALLS = 1_024
MAX_CALLS_A_MINUTE = 60_000  # with one API key
DEFAULT_TIMEOUT_SECONDS = 600.0

_USUAL_BATCH_SIZE = 256


def check_limit(what: str, count: int, limit: int, *, reason: str = "too_many") -> None:
    if count > limit:
        message = f"too many {what}: {count:,}, and the limit is {limit:,}"
        raise InvalidInputError(message, reason=reason, count=int(count), limit=limit)


def check_text(text: str) -> None:
    check_limit("characters in one text", len(text), MAX_TEXT_CHARACTERS, reason="text_too_long")


def check_context(*parts: str) -> None:
    for part in parts:
        check_limit("characters in a context", len(part), MAX_CONTEXT_CHARACTERS)


def check_memory_name(name: str) -> None:
    if name and not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InvalidInputError(
            "a memory's name is up to 64 letters, digits, dots, dashes and underscores",
            reason="memory_name",
        )


def check_texts(texts: Sequence[str]) -> None:
    """Checks a batch as a whole. A text that is too long fails alone, so it does not count."""
    check_limit("texts in one call", len(texts), MAX_BATCH_SIZE)
    total = sum(length for length in map(len, texts) if length <= MAX_TEXT_CHARACTERS)
    check_limit("characters in one call", total, MAX_BATCH_CHARACTERS)


def check_nbest_batch(sentences: int, nbest_size: int) -> None:
    check_limit("sentences in one call", sentences, MAX_BATCH_SIZE)
    check_limit("hypotheses asked for", nbest_size, MAX_NBEST_SIZE)


def check_term(source: str, target: str) -> None:
    """Checks an entry of a glossary."""
    check_limit("characters in a term", len(source), MAX_TERM_CHARACTERS, reason="term_too_long")
    check_limit(
        "characters in its translation", len(target), MAX_FORCED_TOKENS, reason="term_too_long"
    )
    if not (source.strip() and target.strip()) or "\n" in source + target:
        raise InvalidInputError(
            "a term and its translation must each be one line of text", reason="term_incomplete"
        )


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Groups any number of texts into calls within the limits. A text that is too long is alone."""
    batch: list[str] = []
    characters = 0
    for text in texts:
        characters += len(text)
        if batch and (len(batch) == _USUAL_BATCH_SIZE or characters > MAX_TEXT_CHARACTERS):
            yield batch
            batch, characters = [], len(text)
        batch.append(text)
    if batch:
        yield batch
