"""A model on an OpenAI-compatible server, asked to translate."""

import logging
import os
from collections.abc import Sequence
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletionMessageParam

from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.rpc.address import is_loopback
from tilmach_pretrained.chat_replies import translation_in
from tilmach_pretrained.families import english_name
from tilmach_pretrained.settings import ChatSettings
from tilmach_pretrained.voter import Output, Query

KEY_VARIABLE, SERVER_VARIABLE = "TILMACH_CHAT_KEY", "TILMACH_CHAT_SERVER"

_SECONDS = 60.0  # for one reply
_SPARE_TOKENS = 512  # a model may think aloud before it translates


def check_server(address: str) -> None:
    """The address is stored in the model, so it may hold no secret."""
    try:
        url = urlsplit(address)
        is_sound = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise InvalidInputError("a chat server is a URL, such as http://127.0.0.1:11434/v1")
    if "@" in url.netloc or url.query or url.fragment:
        raise InvalidInputError(
            f"a chat server's URL may have no password or query. Put its key in {KEY_VARIABLE}."
        )


def allowed(stored: ChatSettings) -> ChatSettings:
    """A model's folder may come from anyone, so it cannot by itself send text off the machine."""
    if server := os.environ.get(SERVER_VARIABLE):
        return ChatSettings(server, stored.model)
    check_server(stored.server)
    if not _is_local(stored.server):
        raise InvalidInputError(
            f"this model would send text to {stored.server}. To allow that, set {SERVER_VARIABLE} "
            "to that URL."
        )
    return stored


class Chat:
    """The examples are earlier turns of the conversation, since a model follows those best."""

    def __init__(self, settings: ChatSettings, source: str, target: str) -> None:
        check_server(settings.server)
        for name in ("openai", "httpx", "httpx2"):  # at lower levels they would log the text
            logging.getLogger(name).setLevel(logging.WARNING)
        self._model, self._target = settings.model, target
        self._languages = english_name(source), english_name(target)
        self._client = openai.OpenAI(
            base_url=settings.server,
            # With none, the client would send OPENAI_API_KEY, which is for another server.
            api_key=os.environ.get(KEY_VARIABLE, "").strip() or "none",
            organization="",
            project="",
            timeout=_SECONDS,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not _is_local(settings.server)
            ),
        )

    def can_spell(self, word: str, /) -> bool:
        return True

    def generate(self, queries: Sequence[Query]) -> list[list[Output]]:
        """Raises UnavailableError if the server fails."""
        return [[Output(text)] if (text := self._ask(query)) else [] for query in queries]

    def _ask(self, query: Query) -> str:
        text = " ".join(query.sentences)
        messages: list[ChatCompletionMessageParam] = []
        for example in reversed(query.examples):  # the nearest comes last
            messages.append({"role": "user", "content": self._request(example.source)})
            messages.append({"role": "assistant", "content": example.target})
        messages.append({"role": "user", "content": self._request(text, query.terms)})
        try:
            reply = self._client.chat.completions.create(
                model=self._model,
                messages=messages,
                temperature=0,
                max_tokens=2 * len(text.encode()) + _SPARE_TOKENS,
            )
            choice = reply.choices[0]
            content = "" if choice.finish_reason == "length" else choice.message.content or ""
            return translation_in(content, text, self._target)
        # The server's own message may quote the text or the key, so it is not passed on.
        except openai.APIStatusError as error:
            raise UnavailableError(f"the chat server {_meaning(error.status_code)}") from None
        except openai.APITimeoutError:
            raise UnavailableError("the chat server did not answer in time") from None
        except openai.APIConnectionError:
            raise UnavailableError("the chat server cannot be reached") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            raise UnavailableError("the chat server's reply is not a chat completion") from None

    def _request(self, text: str, terms: Sequence[tuple[str, str]] = ()) -> str:
        source, target = self._languages
        lines = [
            f"Translate this {source} text into {target}. Reply with the translation only. "
            "Keep numbers, codes and square brackets as they are.",
            *(f'Translate "{term}" as "{translation}".' for term, translation in terms),
        ]
        return "\n".join((*lines, "", text))


def _is_local(address: str) -> bool:
    return is_loopback(urlsplit(address).hostname or "")


def _meaning(status: int) -> str:
    advice = {
        401: f"; set {KEY_VARIABLE} to its key",
        403: f"; set {KEY_VARIABLE} to its key",
        404: "; check the model's name, and that the URL ends as the server wants, often in /v1",
    }
    return f"answered with status {status}{advice.get(status, '')}"
