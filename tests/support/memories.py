"""A translator over a stored model, with a memory that the test writes."""

from tilmach.client import Translator
from tilmach.embedded import EmbeddedTransport, embedded_backends
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.context import Context
from tilmach_common.text.languages import get_language
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_formats.corpus import Corpus
from tilmach_formats.pairs import Pair
from tilmach_gateway.api.service import TranslatorService
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.translate.translator import PairTranslator
from tilmach_training.corpus.memory_entries import memory_entries


def pair(source, target, name="", key="", **fields):
    return Pair(0, source, target, Context(name, key), **fields)


def with_memory(model, pairs, *, state=None, target=""):
    manifest = Manifest.load(model)
    corpus = Corpus("some/folder/memory.tmx", list(pairs))
    translator = PairTranslator(
        manifest,
        embedded_backends(model),
        entries=memory_entries([corpus], get_language(manifest.source_language)),
        corrections=state and Corrections(state),
    )
    transport = EmbeddedTransport(TranslatorService([translator]))
    return Translator(transport, ModelRef(target_language=target), 120)
