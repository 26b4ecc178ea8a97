"""Folders of corpora, and an application's locales joined by key."""

import json

import pytest

from support.bilingual import saved, sides
from tilmach_common.errors import InvalidInputError
from tilmach_formats.corpus import read_corpora, read_corpus

WORDS = {
    "en": {"a": "Book", "b": "Water", "c": "House"},
    "ug": {"a": "كىتاب", "b": "سۇ", "c": "House"},
    "zh": {"b": "水", "a": "书", "c": "房子", "d": "门"},
    "other": {"a": "Buch", "b": "Wasser"},
}
JOINED = {("كىتاب", "书"), ("سۇ", "水")}


def resource(name, language):
    words = WORDS[language].items()
    if name.endswith(".po"):
        return "".join(f'msgid "{WORDS["en"].get(k, "Door")}"\nmsgstr "{v}"\n' for k, v in words)
    if name.endswith(".xml"):
        strings = "".join(f'<string name="{k}">{v}</string>' for k, v in words)
        return f"<resources>{strings}</resources>"
    if name.endswith(".properties"):
        return "".join(f"{k}={v}\n" for k, v in words)
    if name.endswith(".yml"):
        return f"{language[:2]}:\n" + "".join(f"  {k}: {v}\n" for k, v in words)
    return json.dumps(dict(words))


LAYOUTS = [
    ("locale/{}/LC_MESSAGES/app.po", "en", "ug", "zh_Hans", "zh_Hant"),
    ("po/{}.po", "en", "ug", "zh_CN", "ug@latin"),
    ("i18n/{}.json", "en", "ug-arab", "zh-hans", "ug-latn"),
    ("locales/{}/common.json", "en-US", "ug", "zh-CN", "de"),
    ("res/values{}/strings.xml", "", "-ug", "-zh-rCN", "-zh-rTW"),
    ("res/values{}/strings.xml", "", "-ug", "-b+zh+Hans", "-night"),
    ("messages{}.properties", "", "_ug", "_zh_CN", "_en_UG"),
    ("config/shop.{}.yml", "en", "ug", "zh-CN", "de"),
]


def application(folder, layout):
    names = [layout[0].format(locale) for locale in layout[1:]]
    saved(folder, {name: resource(name, tag) for name, tag in zip(names, WORDS, strict=True)})
    return [folder / name for name in names]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_locales_are_joined_by_key(tmp_path, layout):
    english, uyghur, chinese, _ = application(tmp_path, layout)
    assert set(sides(read_corpus(tmp_path, "ug", "zh"))) == JOINED
    [named] = read_corpora([chinese, uyghur], "ug", "zh")
    assert set(sides(named)) >= JOINED
    assert named.name == f"{uyghur} + {chinese}"
    for paths in ([tmp_path], [english, chinese]):
        pairs = {pair for corpus in read_corpora(paths, "en", "zh") for pair in sides(corpus)}
        assert pairs - {("Door", "门")} == {("Book", "书"), ("Water", "水"), ("House", "房子")}


def test_a_default_locale_need_not_be_english(tmp_path):
    folders = {"values": "zh", "values-ug": "ug", "values-en": "en"}
    saved(tmp_path, {f"{name}/strings.xml": resource(".xml", tag) for name, tag in folders.items()})
    assert set(sides(read_corpus(tmp_path, "ug", "zh"))) == JOINED
    assert ("Book", "كىتاب") in sides(read_corpus(tmp_path, "en", "ug"))


def test_each_application_is_joined_with_its_own_other_locale(tmp_path):
    files = {
        "a/ug.json": '{"k": "كىتاب"}',
        "a/zh.json": '{"k": "书"}',
        "b/ug.json": '{"k": "سۇ"}',
        "b/zh.json": '{"k": "水"}',
        "c/ug.json": '{"k": "ئۆي"}',
        "d/zh.json": '{"k": "门"}',
    }
    corpus = read_corpus(saved(tmp_path, files), "ug", "zh")
    assert set(sides(corpus)) == JOINED
    assert corpus.passed_over == {"with no counterpart in the other language": 2}


def test_catalogues_are_joined_by_context_and_plural_whatever_their_names(tmp_path):
    def catalogue(language, door, verb, *forms):
        return (
            f'msgid ""\nmsgstr "Language: {language}\\n"\n'
            f'msgctxt "door"\nmsgid "Lock"\nmsgstr "{door}"\nmsgid "Lock"\nmsgstr "{verb}"\n'
            'msgid "One cat"\nmsgid_plural "%d cats"\n'
        ) + "".join(f'msgstr[{i}] "{form}"\n' for i, form in enumerate(forms))

    files = {
        "first.po": catalogue("tr", "Kilit", "Kilitle", "Bir kedi", "%d kedi"),
        "second.po": catalogue("zh_CN", "锁", "锁定", "%d只猫"),
    }
    saved(tmp_path, files)
    [corpus] = read_corpora([tmp_path / name for name in files], "tr", "zh")
    assert sides(corpus) == [("Kilit", "锁"), ("Kilitle", "锁定"), ("%d kedi", "%d只猫")]
    assert corpus.pairs[0].context.name == "door"


def test_msgids_that_are_keys_take_their_text_from_the_english_catalogue(tmp_path):
    files = {"en.po": 'msgid "nav.book"\nmsgstr "Book"', "zh.po": 'msgid "nav.book"\nmsgstr "书"'}
    assert sides(read_corpus(saved(tmp_path, files), "en", "zh")) == [("Book", "书")]


def test_a_folder_gives_every_corpus_in_it_and_counts_the_rest(tmp_path):
    memory = (
        '<tmx><tu><tuv lang="{}"><seg>ئۆي</seg></tuv><tuv lang="zh"><seg>家</seg></tuv></tu></tmx>'
    )
    files = {
        "a.tmx": memory.format("ug"),
        "b.tmx": memory.format("fa"),
        "c.csv": "كىتاب,书\n",
        "deep/news.ug": "سۇ\n",
        "deep/news.zh_CN": "水\n",
        "deep/own.po": 'msgid "نان"\nmsgstr "馕"\n',
        "prices.csv": "item,price\nbook,3\n",
        "README": "About",
        ".git/old.tmx": "damaged",
    }
    corpora = read_corpora([saved(tmp_path, files)], "ug", "zh")
    assert [corpus.summary.replace(str(tmp_path), "") for corpus in corpora] == [
        "/a.tmx: 1 pair",
        "/c.csv: 1 pair; source in column 1, target in column 2",
        "/deep/news: 1 pair",
        "/deep/own.po: 1 pair",
        ": files passed over: 1 in other languages, "
        "1 with no header that names the two languages, 1 of other kinds",
    ]


def test_a_folder_gives_one_script_of_a_language(tmp_path):
    saved(tmp_path, {"old.csv": "mn,zh\nᠨᠣᠮ,书\n"})
    assert sides(read_corpus(tmp_path, "mn", "zh")) == [("ᠨᠣᠮ", "书")]
    corpus = read_corpus(saved(tmp_path, {"new.csv": "mn,zh\nном,书\n"}), "mn", "zh")
    assert (sides(corpus), corpus.passed_over) == ([("ном", "书")], {"in other scripts": 1})


def test_an_unreadable_table_in_a_folder_is_named_and_stops_nothing(tmp_path):
    corpus = read_corpus(saved(tmp_path, {"a.csv": "سۇ,水\n", "b.csv": b"\0\1"}), "ug", "zh")
    assert f"1 pair; files passed over: 1 unreadable ({tmp_path}/b.csv, line 1" in corpus.summary


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({"de.po": 'msgid "a"\nmsgstr "b"'}, "", "found no ug-zh pairs in .*1 in other languages"),
        ({"ug.json": '{"k": "سۇ"}'}, "ug.json", "a resource file holds one language"),
        ({"ug.po": 'msgid "Water"\nmsgstr "سۇ"'}, "ug.po", "catalogues in both ug and zh"),
        ({"ug.json": '{"k": "سۇ"}', "zh.json": "{"}, "", r"zh\.json, line 1: this is not JSON"),
    ],
)
def test_what_gives_no_corpus_is_explained(tmp_path, files, path, message):
    with pytest.raises(InvalidInputError, match=message):
        read_corpus(saved(tmp_path, files) / path, "ug", "zh")
