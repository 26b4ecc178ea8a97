"""Who may call a gateway."""

import os

from tilmach.client import API_KEY_VARIABLE
from tilmach.serving.options import GatewayOptions
from tilmach_common.errors import InvalidInputError
from tilmach_common.rpc.address import is_loopback
from tilmach_common.text.lines import read_lines
from tilmach_gateway.api.keys import ApiKeys


def load_keys(options: GatewayOptions) -> ApiKeys:
    path = options.api_keys
    lines = read_lines(path) if path else [os.environ.get(API_KEY_VARIABLE, "")]
    keys = ApiKeys(lines, options.rate_limit)
    if path and not keys:
        raise InvalidInputError(f"{path} has no keys")
    if not keys and not is_loopback(options.host):
        raise InvalidInputError(
            f"on {options.host}, other machines could read the translation memory. Set "
            f"{API_KEY_VARIABLE} to a long random key or give --api-keys FILE, or leave out --host"
        )
    return keys
