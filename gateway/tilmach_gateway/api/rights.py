"""What the holder of a key may ask and see, over gRPC and HTTP alike."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from google.protobuf.message import Message

from tilmach_common.errors import ForbiddenError
from tilmach_common.rpc.handlers import Permit
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.recognizer_pb2 import DictateRequest, RecognizeRequest


@dataclass(frozen=True)
class Rights(Permit):
    """The limits of one key. By default it has none."""

    memories: frozenset[str] = frozenset()  # the only ones that it may use, if there are any
    _: KW_ONLY
    translate_only: bool = False

    def may_use(self, memory: str) -> bool:
        return not self.memories or memory in self.memories

    def memory(self, named: str) -> str:
        """The memory of a call. Many clients cannot name one, so a key's only one is implied."""
        if not named and len(self.memories) == 1:
            [named] = self.memories
        if not self.may_use(named):
            names = ", ".join(sorted(name or "the default one" for name in self.memories))
            raise ForbiddenError(f"name a memory that this API key may use: {names}")
        return named

    def check_not_translate_only(self) -> None:
        if self.translate_only:
            raise ForbiddenError("this API key may only translate")

    def narrow(self, options: api.TranslateOptions) -> None:
        if options.ignore_memory and not options.memory:  # then any of its own will do
            options.memory = min(self.memories, default="")
        options.memory = self.memory(options.memory)
        if self.translate_only:
            # The vote's candidates are partly made of the memory's nearest pairs.
            options.include_near_matches = options.include_systems = options.include_network = False

    def hide_matches(self, translations: Iterable[api.Translation]) -> None:
        if self.translate_only:
            for translation in translations:
                del translation.matches[:]

    def admit(self, request: Message) -> None:
        """A kind of request that is not known here is taken to be about a memory's corrections."""
        if isinstance(request, api.TranslateRequest | api.TranslateStreamRequest):
            self.narrow(request.options)
        elif isinstance(request, api.CompleteRequest):
            self.check_not_translate_only()  # a prefix can draw out the memory's near matches
            self.narrow(request.options)
        elif isinstance(request, RecognizeRequest | DictateRequest):
            # A stream names its memory once, and its other messages must pass without.
            if request.expected.memory:
                self.memory(request.expected.memory)
            elif not self.may_use(""):
                request.expected.memory = min(self.memories)
        elif not isinstance(request, api.ListLanguagesRequest):
            self.check_not_translate_only()
            if self.memories and not isinstance(request, api.ListMemoriesRequest):
                request.memory = self.memory(request.memory)  # type: ignore[attr-defined]

    def redact(self, response: Message) -> None:
        if isinstance(response, api.TranslateResponse):
            self.hide_matches(response.translations)
        elif isinstance(response, api.TranslateStreamResponse):
            self.hide_matches([response.translation])
        elif isinstance(response, api.ListMemoriesResponse):
            allowed = [memory for memory in response.memories if self.may_use(memory.name)]
            response.CopyFrom(api.ListMemoriesResponse(memories=allowed))
