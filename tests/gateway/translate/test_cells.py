"""Control tags, plural bars and the like keep their places. The sentences are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilmach_common.text.codes import find_codes
from tilmach_formats.markup.cells import cell_breaks
from tilmach_formats.markup.frame import has_frame
from tilmach_formats.markup.layout import plain_layout
from tilmach_formats.markup.projection import Unit, project


def machine(translator, text, **options):
    return translator.translate_batch([text], ignore_memory=True, **options)[0].text


@pytest.mark.parametrize("html", [False, True])
@pytest.mark.parametrize(
    "frame",
    [
        "{% if a|length > 1 %} ① {% else %} ② {% endif %}",
        "{% trans %}①{% endtrans %}{# why #}②",
        "<?php if ($a->b): ?>①<?php else: ?>②<?php endif; ?>",
        "<% if a %>①<% else %>②<% end %>",
        "{{#each a}}①{{else}}②{{/each}}",
        "{{if .A}}①{{else}}②{{end}}",
        "{{< note >}}①{{< /note >}}②",
        "{#if a}①{:else}②{/if}",
        "@if (count($a)) ① @else ② @endif",
        "①|②",
        "{0} ①|[1,*] ②",
        "]0,1] ① | ]1,Inf[ ②",
        "①\f②",
        "①\u2028②",
        "① → ②",
        "①... ②",
        "{start}①{end}\t%1$s②%2$s",
        "%s①%s\t②",
    ],
)
def test_each_part_is_translated_in_its_place(english, frame, html):
    source = frame.replace("①", "Save new file").replace("②", "Delete old page")
    expected = frame.replace("①", "Yeni dosya kaydet").replace("②", "Eski sayfa sil")
    assert machine(english, source, html=html) == expected


@pytest.mark.parametrize(
    "text",
    [
        "From {{start}} to {{end}} in {{range}}",
        "Hello {{ name | upper }} and {% url 'home' %} and <?= $x ?> and <%= y %>",
        "Answer yes|no to go on, or use ON|OFF",
        "usage: run [fast|Faster] a||b",
        'Click "Open... File" if width > height',
    ],
)
def test_values_and_codes_do_not_divide_a_sentence(text):
    assert cell_breaks(text) == []


def test_a_menu_path_and_short_plurals_are_divided():
    assert cell_breaks("Use File > Export > PDF.") == [(8, 11), (17, 20)]
    assert cell_breaks("apple|apples") == [(5, 6)]


PARTS = ["Ab", "cd", " ", "|", "{0}", "[1,*]", "{% a %}", "{{#a}}", "{{/a}}", "... ", " > ", "\t"]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_breaks_are_in_order_and_never_missed(text):
    places = [place for span in cell_breaks(text) for place in span]
    assert places == sorted(set(places))
    assert not places or has_frame(plain_layout(text).lines[0])


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("Open the file%s", ["%s"]),
        ("%sOpen the file", ["%s"]),
        ("{name}file is here", ["{name}"]),
        ("file%s", ["file%s"]),
        ("Found %d file%s", ["%d", "file%s"]),
        ("Open %dx%d in {name}.txt as img%d", ["%dx%d", "{name}.txt", "img%d"]),
        ("Open as yyyy-MM-dd", ["yyyy-MM-dd"]),
        (" MMM d, yyyy", ["MMM d, yyyy"]),
    ],
)
def test_a_word_is_no_part_of_the_placeholder_that_it_touches(line, codes):
    found = find_codes(line, lambda word: word.lower() in ("open", "file", "mm"))
    assert [line[code.start : code.end] for code in found] == codes


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("1<sup>st</sup>", "1st", "1<sup>st</sup>"),
        ("H<sub>2</sub>SO<sub>4</sub>", "H2SO4", "H<sub>2</sub>SO<sub>4</sub>"),
        ("1<sup>st</sup>", "1.", "<sup></sup>1."),
    ],
)
def test_a_tag_inside_a_token_does_not_spread_over_it(source, translation, expected):
    [line] = plain_layout(source).lines
    units = [Unit((0, len(translation)), [(0, len(line.text))])]
    assert project(line, translation, units, str) == expected
