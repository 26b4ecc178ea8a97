import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.moses_model import write_model
from support.processes import run
from tilmach_common.errors import InvalidInputError
from tilmach_decoder.moses.job import Job


@pytest.fixture(scope="module")
def ini(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("moses")) / "moses.ini"


def runner(ini, flags):
    arguments = ["-f", str(ini), "-b", "0", "-n-best-list", "-", "999", "distinct", *flags.split()]
    return Job.from_arguments(arguments).load()


def translations(ini, line, flags):
    return {entry.split("|||")[0].strip() for entry in runner(ini, flags).decode(line).nbest}


@pytest.mark.parametrize(
    ("mode", "given", "expected"),
    [
        ("exclusive", "k", {"k y"}),
        ("exclusive", "k l||z", {"k l y", "z y"}),
        ("inclusive", "k", {"k y", "x y", "&quot; y", "z y"}),
        ("constraint", "k", {"k y"}),
        ("constraint", "z", {"z y"}),
        ("constraint", "y", {"y y", "z y"}),  # the table's "z y" covers the span and has a y
        ("ignore", "k", {"x y", "&quot; y", "z y"}),
    ],
)
def test_modes(ini, mode, given, expected):
    line = f'<np translation="{given}">a</np> b'
    assert translations(ini, line, f"-dl 0 -xml-input {mode}") == expected


@pytest.mark.parametrize(
    ("line", "flags", "expected"),
    [
        ('<n english="k" span="1"/>b b b', "", "y k y"),
        ("b<n translation='k'>b</n>b", "", "y k y"),
        ('b {{n translation="k"}} b {{/n}}', "-xml-brackets {{ }}", "y k"),
        ('<n translation="&lt; &amp;">b</n> < 3', "", "&lt; &amp; < 3"),
        ('<seg id="4">b</seg>', "", "y"),
        ("<n> b </n>", "-xml-input pass-through", "<n> y </n>"),
    ],
)
def test_ways_to_write_tags(ini, line, flags, expected):
    assert translations(ini, line, f"-dl 0 -xml-input exclusive {flags}") == {expected}


def test_the_probability_is_spread_over_the_table_scores(ini):
    [entry] = runner(ini, "-xi exclusive").decode('<n translation="k" prob="0.2">a</n>').nbest
    assert f"TM={f' {math.log(0.2) / 4:g}' * 4} |||" in entry


def test_a_tag_changes_nothing_for_the_other_words(ini):
    plain = runner(ini, "-ttl 1").decode("a b a")
    tagged = runner(ini, "-ttl 1 -xi inclusive").decode('<n translation="k" prob="0">a</n> b a')
    assert [entry for entry in tagged.nbest if "k " not in entry] == plain.nbest


@pytest.mark.parametrize(
    ("line", "flags", "expected"),
    [
        ("c <wall/> d e", "", {"c d e", "c e d"}),
        ("<zone> c d </zone> e", "", {"c d e", "d c e", "e c d", "e d c"}),
        ("<zone> c <wall/> d </zone> e", "", {"c d e", "e c d"}),
        ("c d , e", "-mp", {"c d , e", "d c , e"}),
        ("c , d", "-mp", {"c , d", ", c d"}),
    ],
)
def test_zones_and_walls(ini, line, flags, expected):
    assert translations(ini, line, f"-xml-input ignore {flags}") == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<n>a", "never closed"),
        ('<n translation="k>a</n>', "a quote in <n> is never closed"),
        ('<n translation="k>l">a</n>', "write a > as"),
        ("a</n>", "closes no tag"),
        ("<n><m>a</n></m>", "not the last one opened"),
        ('<n translation="k||l" prob="1">a</n>', "as many probabilities"),
        ('<n translation="k" prob="nan">a</n>', "must be a number"),
        ('<n translation="k" span="0-1"/>a', "from 0 to 0"),
        ('<n translation="k|NN">a</n>', "factored"),
        ("<zone></zone> a", "at least one token"),
        ('<zone span="0-1"/><zone span="1-2"/> a a a', "zones overlap"),
        ('<weight-overwrite weights="LM0= 1"/> a', "not supported"),
        (f'<n translation="k">{"a " * 33}</n>', "up to 32 tokens"),
    ],
)
def test_bad_markup_is_explained(ini, line, message):
    with pytest.raises(InvalidInputError, match=message):
        runner(ini, "-xml-input exclusive").decode(line)


def test_bad_markup_fails_alone(ini):
    out, err = run("moses", "-f", ini, "-xi", "exclusive", stdin="b\n<n>b\nb\n", status=1)
    assert out == "y \n\ny \n"
    assert "line 2: <n> is never closed" in err


@pytest.fixture(scope="module", params=["exclusive", "inclusive", "constraint"])
def any_mode(ini, request):
    return runner(ini, f"-xml-input {request.param} -mp -mbr -mbr-size 5 -s 2 -dl 3")


pieces = st.sampled_from(
    [
        *"ab,<>",
        "<zone>a b</zone>",
        "<wall/>",
        '<n english="k||" span="0-1"/>',
        "<n>",
        "</n>",
        '<n english="y">b</n>',
    ]
)


@settings(max_examples=150)
@given(st.lists(pieces, max_size=8))
def test_any_markup_is_refused_or_translated(any_mode, parts):
    with contextlib.suppress(InvalidInputError):
        assert any_mode.decode(" ".join(parts)).nbest
