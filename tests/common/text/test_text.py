import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_common.text.sentences import MAX_PIECE_WORDS, sentence_ends, split_pieces
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PROTECTED, TOKEN_KIND_PUNCTUATION

UG, MN, ZH, EN = map(get_language, ("ug", "mn", "zh", "en"))


def forms(language, text):
    """What a model sees: each word folded, with its marked suffixes after a space."""
    words = language.words(text)
    return [" ".join(map(language.fold, (word.surface, *word.suffixes))) for word in words]


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("\ufee3\ufeea\ufee5", "مەن"),
        ("\ufbde\ufee9", "ۋە"),
        ("\ufe8b\ufbd8\ufefb\ufead", "ئۇلار"),  # with the lam-alef ligature
        ("\ufeeb\ufeea\ufead", "ھەر"),
        ("\ufbf8\ufe97", "ئېت"),
    ],
)
def test_presentation_forms_become_plain_letters(pasted, plain):
    assert forms(UG, pasted) == [plain]


@pytest.mark.parametrize(
    "noise", ["\u0640", "\u0640\u0640", *"\u200b\u200c\u200d\u200e\u2063\ufeff"]
)
def test_invisible_characters_and_tatweel_do_not_change_a_word(noise):
    assert forms(UG, f"كى{noise}تاب{noise} بار") == ["كىتاب", "بار"]


def test_no_break_space_separates_words():
    assert forms(UG, "كىتاب\u00a0بار") == ["كىتاب", "بار"]


@pytest.mark.parametrize(("language", "word"), [(UG, "ئۇلار"), (MN, "сайн"), (EN, "café")])
def test_decomposed_letters_are_composed(language, word):
    decomposed = unicodedata.normalize("NFD", word)
    assert decomposed != word
    assert forms(language, decomposed) == [word]


def test_tatweel_alone_is_a_dash():
    dash = UG.words("دېدى: ــ مەن")[2]
    assert (dash.surface, dash.kind) == ("—", TOKEN_KIND_PUNCTUATION)


def test_traditional_mongolian_suffix_stays_in_its_word():
    assert forms(MN, "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠬᠡᠯᠡ") == ["ᠮᠣᠩᠭᠣᠯ ᠤᠨ", "ᠬᠡᠯᠡ"]
    assert forms(MN, "ᠬᠠᠷ\u180eᠠ ᠰᠠ\u180bᠢᠨ") == ["ᠬᠠᠷᠠ", "ᠰᠠᠢᠨ"]
    assert forms(MN, "сайн\u202fбайна") == ["сайн", "байна"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("орсoн", ["орсон"]),
        ("Xаан", ["хаан"]),
        ("ѳнѳѳдѳр", ["өнөөдөр"]),
        ("САЙН БАЙНА", ["сайн", "байна"]),
        ("CNN-д", ["cnn д"]),
        ("CNN-Д", ["cnn д"]),
        ("BBCд", ["bbc д"]),
        ("gmailд", ["gmail д"]),
        ("АНУ-ын", ["ану ын"]),
        ("2019-өөс", ["2019 өөс"]),
        ("Бат-Од", ["бат", "-", "од"]),
    ],
)
def test_mongolian_spellings(typed, expected):
    assert forms(MN, typed) == expected


def test_a_name_keeps_its_case_and_loses_its_suffix():
    assert [word.surface for word in MN.words("CNN-д YouTubeээс")] == ["CNN", "YouTube"]
    assert [word.surface for word in UG.words("CNNنىڭ")] == ["CNN"]


@pytest.mark.parametrize(
    "written",
    ["我們喜歡學習。", "我们 喜欢 学习 。", "我 们喜 欢学习\u3000。", "我们\u200b喜欢学习。"],
)
def test_chinese_has_one_training_form(written):
    assert ZH.target_words(written) == ZH.target_words("我们喜欢学习。")


@pytest.mark.parametrize(
    "text",
    [
        "他说：「𠀀字，很少见……」。",
        "打开Visual Studio Code吧",
        "增长3.5%，见https://a.example/b?c=1。",
    ],
)
def test_chinese_is_put_back_as_it_was(text):
    assert ZH.join(ZH.target_words(text)) == text


def test_traditional_chinese_as_a_target_stays_traditional():
    traditional = get_language("zh-TW")
    assert traditional.join(traditional.target_words("我們")) == "我們"


def test_other_targets_are_put_back_as_they_were():
    text = 'He said, "it\'s a well-known fact" (really): 3.5% & more.'
    assert EN.join(EN.target_words(text)) == text


def test_turkish_capitals_fold_to_their_own_letters():
    assert forms(get_language("tr"), "IŞIK İçin") == ["ışık", "için"]


@pytest.mark.parametrize(
    "span",
    [
        *("%s", "%1$s", "%(name)s", "%.2f", "{name}", "{}", "{{ user.name }}", "${HOME}"),
        *("https://a.example/x_(y)?q=1&r=%20", "www.example.org", "a.b+c@mail.example.org"),
        *("7", "3.14", "1,000", "12:30", "50%"),
    ],
)
@pytest.mark.parametrize("language", [UG, MN, ZH, EN])
def test_protected_spans_are_one_token(language, span):
    words = language.words(f"({span}).")
    assert [word.surface for word in words] == ["(", span, ")", "."]
    assert words[1].kind == TOKEN_KIND_PROTECTED


def test_an_emoji_sequence_is_one_token():
    family = "👨\u200d👩\u200d👧"
    assert forms(UG, f"{family}🇲🇳") == [family, "🇲🇳"]


@given(
    st.sampled_from([UG, MN, ZH, EN]), st.text() | st.text("ab дCـكى\u200b\u202f-.1%{}中 ᠮ\u0301")
)
def test_words_are_never_empty_and_their_offsets_ascend(language, text):
    position = 0
    for word in language.words(text):
        assert word.surface
        assert position <= word.start < word.end <= len(text)
        position = word.start


def test_offsets_point_into_the_original():
    text = "\u200e\ufee3\ufeea\ufee5  كى\u200bتاب."
    spans = [text[word.start : word.end] for word in UG.words(text)]
    assert spans == ["\ufee3\ufeea\ufee5", "كى\u200bتاب", "."]


@pytest.mark.parametrize(
    ("language", "text", "last_words"),
    [
        (MN, "Сайн уу? Би сайн. Баяртай.", [2, 5]),
        (MN, "Ц. Элбэгдорж ирэв. тэгээд", []),
        (UG, "«كەل.» ئۇ كەلدى.", [3]),
        (UG, "«كەل!» ــ دېدى.", []),
        (ZH, "好。」走！", [2]),
    ],
)
def test_sentence_ends(language, text, last_words):
    assert sentence_ends(language.words(text)) == last_words


@given(
    st.lists(st.sampled_from(["Үг", "үг", "үг", ",", ".", "!", "»"]), max_size=30),
    st.integers(1, 20),
)
def test_pieces_hold_every_word_once_and_fit_the_limit(tokens, repeats):
    words = MN.words(" ".join(tokens * repeats))
    pieces = list(split_pieces(words))
    assert [word for piece in pieces for word in piece] == words
    assert all(0 < len(piece) <= MAX_PIECE_WORDS for piece in pieces)


def test_a_long_line_is_cut_at_its_sentences():
    pieces = split_pieces(MN.words("Би өнөөдөр ном уншив. " * 30))
    assert [len(piece) for piece in pieces] == [5] * 30


@pytest.mark.parametrize("tag", ["zh", "ZH", "zh-Hans", "zh-CN", "zh_Hans", "zh-hans-TW", "zho"])
def test_spellings_of_chinese_are_one_language(tag):
    assert canonical_tag(tag) == "zh"


def test_a_language_name_is_not_a_code():
    with pytest.raises(InvalidInputError, match="language code"):
        get_language("Uyghur")
