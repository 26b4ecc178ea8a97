"""Takes an HTTP call to the model that it is for."""

from collections.abc import Sequence

from tilmach_common import limits
from tilmach_common.errors import check_status
from tilmach_common.text.context import Context
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_formats.markup.html_layout import html_layout
from tilmach_gateway.api.detection import detect
from tilmach_gateway.api.http import parameters, replies
from tilmach_gateway.api.http.parameters import AUTO
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.translate.translator import PairTranslator

_SAMPLE_CHARACTERS = 5_000  # to detect a language by


def choose_pair(
    site: Site, wanted: parameters.Pair, text: str, is_html: bool = False
) -> tuple[PairTranslator, str, replies.Detection | None]:
    """The model, the target to ask of it, and the language if it had to be detected."""
    site.check_loaded()
    source, detection = wanted.source, None
    if source.lower() == AUTO:
        pairs = [p for p in site.translator.pairs if canonical_tag(wanted.target) in p.targets]
        sample = text[:_SAMPLE_CHARACTERS]
        sample = html_layout(sample).plain if is_html else sample
        source, confidence = detect(sample, pairs or site.translator.pairs, targets=False)
        detection = replies.Detection(language=source, confidence=confidence)
    reference = ModelRef(source_language=source, target_language=wanted.target)
    return *site.translator.route(reference), detection


async def translate_all(
    site: Site,
    pair: PairTranslator,
    target: str,
    texts: Sequence[str],
    options: api.TranslateOptions,
    contexts: Sequence[Context] = (),
) -> list[api.Translation]:
    """HTTP has no status for a single text, so if any text fails, the call fails."""
    translations: list[api.Translation] = []
    for batch in limits.in_batches(texts):
        start = len(translations)
        translations += await site.translator.translate_texts(
            pair,
            batch,
            contexts=contexts[start : start + len(batch)],
            target=target,
            options=options,
            timeout=limits.DEFAULT_TIMEOUT_SECONDS,
            patient=True,  # the intake has let it in
        )
    for translation in translations:
        check_status(translation.status)
    return translations
