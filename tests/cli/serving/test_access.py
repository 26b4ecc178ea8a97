"""The files of keys."""

import pytest

from tilmach.serving.access import load_keys
from tilmach.serving.options import GatewayOptions
from tilmach_common.errors import AccessError, InvalidInputError
from tilmach_gateway.api.rights import Rights

ENTRY = '[[keys]]\nkey = "secret"\n'


def load(folder, plain, limited=None):
    (folder / "plain").write_text(plain, encoding="utf-8")
    (folder / "limited").write_text(limited or "", encoding="utf-8")
    limited_keys = None if limited is None else folder / "limited"
    return load_keys(GatewayOptions(api_keys=folder / "plain", limited_keys=limited_keys))


def test_every_line_of_a_plain_file_is_a_whole_key(tmp_path):
    lines = ["a memories=acme", "# b", "c\ttranslate_only", '{"key": "d"}', "key = e", "密钥"]
    keys = load(tmp_path, "\n".join(f" {line} \n" for line in lines))
    assert [keys.check(line) for line in lines] == [Rights()] * len(lines)
    with pytest.raises(AccessError):
        keys.check("a")


def test_limits_are_read_from_a_file_as_windows_saves_it(tmp_path):
    text = f'\ufeff{ENTRY}memories = ["", "客户"]\ntranslate_only = true\n'.replace("\n", "\r\n")
    rights = load(tmp_path, "owner", text).check("secret")
    assert rights == Rights(frozenset({"", "客户"}), translate_only=True)
    assert rights.memory("") == ""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (ENTRY + 'memory = ["a"]', "unknown field `memory`"),
        (ENTRY + 'memories = ["a"]\ntranslate-only = true', "unknown field"),
        (ENTRY + 'memories = ["a"]\ntranslate_only = "true"', "translate_only"),
        (ENTRY + 'memories = "a"', "array"),
        (ENTRY + "memories = []\ntranslate_only = true", "length"),
        (ENTRY + 'memories = ["a, b"]', "key 1: a memory's name"),
        (ENTRY + '# memories = ["a"]', "key 1: it has no limit"),
        (f'translate_only = true\n{ENTRY}memories = ["a"]', "unknown field"),
        (f"{ENTRY}translate_only = true\n" * 2, "key 2: the key is also"),
        ('[[keys]]\nkey = "owner"\ntranslate_only = true', "the key is also"),
        ('[[keys]]\nkey = " "\ntranslate_only = true', "empty"),
        ("secret\n", "line 1|end of document"),
        ("", "missing"),
    ],
)
def test_a_mistake_in_a_limit_stops_the_server(tmp_path, text, reason):
    with pytest.raises(InvalidInputError, match=reason) as refusal:
        load(tmp_path, "owner", text)
    assert "secret" not in str(refusal.value)


def test_limited_keys_are_not_taken_for_plain_ones(tmp_path):
    with pytest.raises(InvalidInputError, match="--limited-keys"):
        load(tmp_path, ENTRY + "translate_only = true")
