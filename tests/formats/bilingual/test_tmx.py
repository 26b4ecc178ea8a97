"""Translation memories, and our own export."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.bilingual import learnt, opened, sides
from tilmach_common.text.context import Context
from tilmach_formats.pairs import Pair
from tilmach_formats.tmx import Unit, write_tmx

TEXTS = st.text("ab 中<>/&\n\r\t", max_size=12).map(lambda text: f"{text}x")


def tmx(*units, header=""):
    return f"<tmx><header {header}/><body>{''.join(units)}</body></tmx>"


def unit(own="", **texts):
    variants = (
        f'<tuv xml:lang="{tag.replace("_", "-")}"><seg>{text}</seg></tuv>'
        for tag, text in texts.items()
    )
    return f"<tu {own}>{''.join(variants)}</tu>"


@given(TEXTS, TEXTS, TEXTS, st.booleans())
def test_an_export_is_read_back_as_it_was(tmp_path_factory, source, target, name, is_correction):
    sent = Pair(0, f"<b>{source}", target + "y", Context(name, "k"), "2021-03-04T10:30:00Z")
    sent = sent._replace(is_correction=is_correction)
    data = write_tmx([Unit("en", "tr", sent)])
    [pair] = learnt(tmp_path_factory.mktemp("export"), "a.tmx", data).pairs
    assert pair._replace(line=0) == sent


def test_codes_survive_an_export(tmp_path):
    html = "<span id=0>a</span><br id=1>b <img id=2>", "<img id=2> B<br id=1><span id=0>A</span>"
    data = write_tmx([Unit("en", "tr", Pair(0, "a b", "B A", html=html))])
    assert learnt(tmp_path, "a.tmx", data).pairs[0].html == html


def test_the_last_releases_export_holds_corrections(tmp_path):
    text = tmx(unit(en="boat", tr="tekne"), header='creationtool="Tilmach" o-tmf="SQLite"')
    assert learnt(tmp_path, "a.tmx", text).pairs[0].is_correction


def test_a_source_with_codes_is_written_as_xliff_would_send_it(tmp_path):
    source = '<bpt i="1">[</bpt>Send<ept i="1">]</ept> <ph>{0}</ph> to <ph>{1}</ph>'
    target = '<ph>{1}</ph> için <ph>{0}</ph> <bpt i="7">[</bpt>gönder<ept i="7">]</ept>'
    [pair] = learnt(tmp_path, "a.tmx", tmx(unit(en=source, tr=target))).pairs
    asked = '<g id="a">Send</g> <x id="b"/> to <x id="c"/>'
    document = opened("a.xlf", f"<xliff><trans-unit><source>{asked}</source></trans-unit></xliff>")
    assert pair.html == (
        document.segments[0],
        "<img id=2> için <img id=1> <span id=0>gönder</span>",
    )


@pytest.mark.parametrize("traditional", ["mn_Mong_CN", "mn_CN"])
def test_one_script_is_learnt_from_a_memory_that_has_two(tmp_path, traditional):
    old = {traditional: "ᠨᠣᠮ"}
    units = (
        unit(**old, mn_MN="ном", zh="书"),
        unit(mn_MN="ус", **old, zh="水"),
        unit(**old, zh="书"),
    )
    assert sides(learnt(tmp_path, "a.tmx", tmx(*units), "mn", "zh")) == [
        ("ном", "书"),
        ("ус", "水"),
    ]
    assert sides(learnt(tmp_path, "a.tmx", tmx(units[2]), "mn", "zh")) == [("ᠨᠣᠮ", "书")]


def test_bad_units_are_counted_and_the_good_ones_read(tmp_path):
    text = tmx(
        unit(en="a&#11;b", tr="c"),
        unit(en="a", tr="c\x1fd"),
        unit(en="sea", tr="sea"),
        unit('creationid="MT!"', en="oar", tr="yelken"),
        unit('creationid="MT!" changeid="ed" changedate="20210304T103000Z"', en="oar", tr="kürek"),
        unit(en="<![CDATA[&#11;]]>", tr="d"),
    )
    corpus = learnt(tmp_path, "a.tmx", text)
    assert sides(corpus) == [("oar", "kürek"), ("&#11;", "d")]
    assert corpus.pairs[0].changed == "2021-03-04T10:30:00Z"
    assert corpus.summary.endswith(
        "2 with a control character that XML forbids, 1 a copy of the source, 1 not confirmed"
    )
