"""Gives a glossary of any size to calls that may each have only so many terms."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tilmach_common import limits
from tilmach_common.text.languages import get_language
from tilmach_common.v1.translator_pb2 import Term, Translation
from tilmach_gateway.glossary.selection import TermSelector

Work = Callable[..., list[Translation]]  # `Translator.translate_batch`, with some of its options


def with_glossary(work: Work, terms: Sequence[Term], language: str) -> Work:
    """A large glossary is not sent whole: each call has the terms that its texts may have."""
    if len(terms) <= limits.MAX_REQUEST_TERMS:
        return partial(work, glossary={term.source: term.target for term in terms})
    selector = TermSelector(terms, get_language(language))

    def translate(texts: Sequence[str], contexts: Sequence[Any] = (), **options: Any) -> Any:
        glossary, half = selector.select(texts), len(texts) // 2
        if len(glossary) <= limits.MAX_REQUEST_TERMS or not half:
            return work(texts, contexts=contexts, glossary=glossary, **options)
        first = translate(texts[:half], contexts[:half], **options)
        return first + translate(texts[half:], contexts[half:], **options)

    return translate
