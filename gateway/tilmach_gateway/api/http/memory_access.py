"""Who may read and change what a memory holds: corrections, terms and documents."""

from fastapi import Request

from tilmach_common.errors import AccessError, UnavailableError
from tilmach_common.text.tags import canonical_tag
from tilmach_gateway.api.http import parameters
from tilmach_gateway.api.http.parameters import P, read
from tilmach_gateway.api.http.routing import choose_pair
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.translate.translator import PairTranslator

_FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


async def read_for_memory(request: Request, kind: type[P], site: Site) -> P:
    asked = await read(request, kind, site.keys)
    asked.rights.check_not_translate_only()
    proxied = any(name in request.headers for name in _FORWARDING_HEADERS)
    if proxied and not site.keys:
        raise AccessError(
            "Corrections need a server with API keys, or one that is only local",
            reason="foreign_request",
        )
    return asked


def pair_and_scope(site: Site, asked: parameters.Pair) -> tuple[PairTranslator, Scope]:
    pair, target, _ = choose_pair(site, asked, "")
    return pair, Scope(asked.memory, pair.source.tag, canonical_tag(target))


def corrections_of(pair: PairTranslator) -> Corrections:
    if not pair.memory.corrections:
        raise UnavailableError("this server has no state")
    return pair.memory.corrections
