"""Splits a dictionary's cells and articles into senses, and tells which of them can be used.

A `language` here is a code with no script or region, such as "zh".
"""

import html
import re
import unicodedata
from functools import cache

import regex

from tilmach_common.text.scripts import script_of
from tilmach_formats.stardict import Article

AS_REFERENCE = "with a cross-reference"
_REFERENCE = "→"  # stands for a cross-reference among the senses, so that it can be counted
# Anything longer is a definition, not a translation.
_MOST_WORDS, _MOST_HAN, _MOST_CHARACTERS = 6, 16, 120
# If the parts between commas are longer than this on average, they are a definition's clauses.
_WORDS_IN_SENSE, _HAN_IN_SENSE = 3.5, 6

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HAN_LETTER = re.compile(f"[{_HAN}]")
_ENTITY = re.compile(r"&#?\w{1,10};")
_BRACKETED_NUMBER = re.compile(r"[(（]\d{1,2}[)）]")
_BRACKET = re.compile(r"([(（\[［【〔〖<〈＜{])|([)）\]］】〕〗>〉＞}])|\n")
_PHONETICS = re.compile(r"(?<!\S)/[^\s/][^/\n]{0,60}(?<!\s)/(?![a-zA-Z])")
_PARTS_OF_SPEECH = (
    "n|v|vt|vi|vbl|a|ad|adj|adv|prep|conj|pron|num|art|aux|int|interj|abbr|pl|"
    "сущ|гл|глаг|прил|нареч|мест|числ|межд"
)
_LABEL = regex.compile(
    rf"(?<![^\s\p{{Han}};；؛,，،、。&/])(?:"
    rf"(?!v\. \p{{Lu}})(?:{_PARTS_OF_SPEECH})\.(?![\p{{Latin}}\p{{Cyrillic}}])"  # not Roe v. Wade
    rf"|(?:{_PARTS_OF_SPEECH})(?= \p{{Han}})|(?<!\p{{Han}})[名动動形副代量介连助叹]词?[.．])"
    r"(?: ?[&/])?"
)
_NUMBER = r"(?:\d{1,2}(?:[.．、](?!\d)|[)）])|[a-h]\)|(?:I{2,3}|IV)\.|I\.(?! ?[A-Z]))"
_FIRST_NUMBER = re.compile(rf"^[^\S\n]*+{_NUMBER}", re.MULTILINE)
_ANY_NUMBER = re.compile(rf"(?<![^\s{_HAN};；؛,，،、。]){_NUMBER}")
_BULLET = re.compile(r"[①-⓿❶-➓㈠-㉟■□◆◇●▪►]|(?<!\S)[•*]+|\\n|\r|\t")
_SEPARATOR = re.compile(r"[;；؛|｜／。]|\s/|/\s")  # not the slash of km/h
_COMMA = re.compile(r"、|[,，،](?!\d{3}(?!\d))|(?<!\d)[,，،]")  # not that of 1,500
_EDGES = " :：*•=–—\ufeff\u200b\u200e\u200f"
_FULL_STOP = re.compile(rf"(?:(?<=[{_HAN}])|(?<=[^\W\d]{{5}}))\.$")  # not of U.S. or etc.
_GAP = re.compile(r"[…⋯~～〜]|\.\.\.|__|\b(?:sb|sth|smb|smth)\b")
_DAMAGE = re.compile("[\x00-\x1f\x7f\ufffd]")
_ABBREVIATION = re.compile(rf"[A-Z][A-Z\d-]{{0,8}}[{_HAN}]")  # part of a sense, as in T恤
_EXAMPLE_LABEL = re.compile("例句?[:：]")
_LABEL_IN_FULL = re.compile(
    "(?:不?及物|助|情态)?[动動][词詞]|(?:不?可数|专有)?名[词詞]|"
    "(?:形容|副|代|数量?|量|介|连|連|助|感?叹|冠|后置|语气|[拟象]声)[词詞]|"
    "(?:proper )?noun|(?:(?:in)?transitive )?verb|adjective|adverb|pronoun|preposition|"
    "conjunction|interjection|numeral|substantiv|adjektiv|"
    "существительное|глагол|прилагательное|наречие",
    re.IGNORECASE,
)

_UNITS = (
    "(?:[平立]方|[英美]制)?[千分厘毫微公英海]?(?:[米里尺寸克斤吨磅升]|加仑|摩尔)|[美欧]?元|"
    "像素|字节|转|次|小?时|分钟?|秒²?|天|(?:kilo)?met(?:re|er)s?|miles?|hour|minute|second"
)
_RATE = re.compile(f"(?:{_UNITS})/(?:{_UNITS})")  # one sense, as 公里/小时 is
_OBJECT = r"(?:sb|sth|smb|smth|somebody|someone|something)\b\.?"
_HAN_SPACE = re.compile(rf"(?<=[{_HAN}])\s+(?=[{_HAN}])(?![的地]\s*$)")  # not in 主要 的
_SLASH = regex.compile(
    r"(?<=\p{Han})/(?=\p{Han})|"
    rf"(?<=[\p{{L}}\p{{M}}]{{3}})/(?=[\p{{L}}\p{{M}}]{{3}})(?!{_OBJECT}|(?:der|die|das)\b)"
)
_LATIN_AFTER_HAN = regex.compile(r"(?<=\p{Han})\s*+\p{Latin}[\p{Latin}\p{M}\d '’-]*+")
# Pinyin is matched in decomposed form, where a tone is a combining mark.
_TONE = re.compile("[\u0304\u0301\u030c\u0300]|[a-z\u0308]{2}[1-5]")  # not A4
_VOWEL = "[aeiouv\u0308\u0304\u0301\u030c\u0300]"
_PINYIN = re.compile(
    rf"(?:(?:[zcs]h|[b-df-hj-np-tw-z])?+{_VOWEL}++(?:(?:ng|n)(?!{_VOWEL}))?+(?:r(?!{_VOWEL}))?+"
    r"[0-5]?+[ '’-]*+)++",
    re.IGNORECASE,
)

# Only in small letters, since The Hague and Die Zeit are names. "To the left" is no infinitive.
_GRAMMAR_WORDS = {
    "en": re.compile(
        rf"^(?:to(?! (?:the|an?) )|the|an?) (?=\w)|(?<=\w)(?: {_OBJECT}(?:/{_OBJECT})?){{1,2}}$"
    ),
    "de": re.compile(r"^(?:(?:der|die|das|etw\.|jd[nm]\.)[ /]){1,4}(?<= )(?=\w)"),
}
# Without their first word these mean something else.
_SET_PHRASE = re.compile(
    r"(?:a (?:lot|little|few|bit|while)|to (?:and fro|date|boot)|the (?:same|other)|das heißt)\b"
)
_SEE_AS_VERB = re.compile(r"see (?:about|after|in|into|off|out|over|red|through|to|you)")
_DIGITS = re.compile(r"\d+")
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,，. ](?=\d{3}(?!\d))")
_PLACEHOLDER = re.compile(r"\b(?:sm?b|sm?th|etw|jd[nm])\b")


def fault(text: str) -> str:
    """Why a headword or a sense cannot be used. Empty if it can."""
    if len(text) <= _MOST_HAN and text.isalpha():  # as most are
        return ""
    if text == _REFERENCE:
        return AS_REFERENCE
    if not any(map(str.isalpha, text)):
        return "with no letter"
    if len(text) > _MOST_CHARACTERS or _is_longer(text, _MOST_WORDS, _MOST_HAN):
        return "too long"
    if _GAP.search(text):
        return "with a gap"
    return "with a damaged character" if _DAMAGE.search(text) else ""


def adds_number(sense: str, headword: str) -> bool:
    """Whether the sense has a number in digits that the headword lacks."""
    return bool(_DIGITS.search(sense)) and not _numbers(sense) <= _numbers(headword)


def _numbers(text: str) -> set[tuple[int, ...]]:
    """By the values of their digits, which differ in form between scripts."""
    return {tuple(map(int, digits)) for digits in _DIGITS.findall(_THOUSANDS_MARK.sub("", text))}


def refers_to_headword(sense: str, headwords: set[str]) -> bool:
    """Tells the reference "see Hund" from the English senses "see off" and "see a doctor"."""
    verb, _, rest = sense.partition(" ")
    return verb in ("see", "See") and rest in headwords and not _SEE_AS_VERB.fullmatch(sense)


def bare_form(text: str, language: str) -> str:
    """Drops the words that only show grammar: "to give sb sth" becomes "give"."""
    grammar_words = _GRAMMAR_WORDS.get(language)
    if not grammar_words or _SET_PHRASE.match(text):
        return text
    return grammar_words.sub("", text)


def headword_forms(headword: str, language: str) -> list[str]:
    """The bare form, and the original too if a text could hold it, as it may be a set phrase."""
    bare = bare_form(headword, language)
    return [bare] if bare == headword or _PLACEHOLDER.search(headword) else [bare, headword]


def _is_longer(text: str, words: float, han: float) -> bool:
    return len(text.split()) > words or len(_HAN_LETTER.findall(text)) > han


def split_cell(cell: str, language: str) -> list[str]:
    """The headwords or senses of a cell, without their numbers, labels and notes."""
    if cell.isalpha() and "见" not in cell:  # as most are; 见 may start a reference
        return [cell]
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)  # its ";" ends no sense
    return [sense for line in _lines(text) for sense in _senses_in(line, language)]


def clean_term(term: str) -> str:
    """Drops the notes of a text that is known to be one term."""
    return _tidy(_without_notes(term))


def _lines(text: str) -> list[str]:
    """Drops the notes, and starts a line in place of each label and each number of a sense."""
    text = _without_notes(_BULLET.sub("\n", _BRACKETED_NUMBER.sub("\n", text)))
    text = _LABEL.sub("\n", _PHONETICS.sub("\n", text))
    if _FIRST_NUMBER.search(text):  # otherwise they are ordinals, as in "am 3. Oktober"
        text = _LABEL.sub("\n", _ANY_NUMBER.sub("\n", text))
    return text.split("\n")


def _senses_in(line: str, language: str) -> list[str]:
    senses = []
    for group in _SEPARATOR.split(_LATIN_AFTER_HAN.sub(_without_pinyin, line)):
        reference = _reference_pattern(language).search(group)
        senses += _list_items(group[: reference.start()] if reference else group)
        if reference:
            senses.append(_REFERENCE)
    return list(filter(None, map(_tidy, senses)))


def _list_items(group: str) -> list[str]:
    """Splits at the marks that may also stand inside a definition."""
    parts = [part for item in _COMMA.split(group) for part in _HAN_SPACE.split(item)]
    parts = [alternative for part in parts for alternative in _alternatives(part)]
    is_definition = _is_longer(group, _MOST_WORDS, _MOST_HAN) and _is_longer(
        group, _WORDS_IN_SENSE * len(parts), _HAN_IN_SENSE * len(parts)
    )
    return [group] if is_definition else parts


def _alternatives(text: str) -> list[str]:
    if "/" not in text or _RATE.fullmatch(text.strip()):
        return [text]
    if text.count("/") == 2 and text.endswith("/"):  # a note, as in "flame/of a burner/"
        return [text.partition("/")[0]]
    parts: list[str] = _SLASH.split(text)
    # In "make a copy/call" the slash replaces one word, so the last part is not a whole sense.
    is_inside_phrase = len(bare_form(parts[0].strip(), "en").split()) > len(parts[-1].split())
    return parts[:1] if is_inside_phrase else parts


def _without_pinyin(latin: regex.Match[str]) -> str:
    text = unicodedata.normalize("NFD", latin[0].strip())
    return " " if _TONE.search(text) and _PINYIN.fullmatch(text) else latin[0]


@cache
def _reference_pattern(language: str) -> regex.Pattern[str]:
    """Finds where a cross-reference starts, in a text of that language."""
    marks = [
        r"=|[Ss]ee also\b|[Ss]ee:|cf\.|см\.|(?:参?见|参看|[同近反]义词)[:：]",
        r"(?:参见|参看|另见)\s+\S",
    ]
    # "See" and 见 are also senses, so in their own languages a foreign word must follow them.
    marks.append(r"[参另]?见[\s“\"‘「]*+(?=\p{L})\P{Han}++$|[Ss]ee\s++(?=\p{L})\P{Latin}++$")
    if language != "en":
        marks.append(r"see\s+\S")
    if language != "zh":
        marks.append(r"见\s+\S")
    return regex.compile(
        rf"[→☞⇒]|(?<=(?:^|[;；,，、。]|\p{{Han}}\s)\s{{0,9}})(?:{'|'.join(marks)})"
    )


def _tidy(text: str) -> str:
    return _FULL_STOP.sub("", " ".join(text.split()).strip(_EDGES))


def _without_notes(text: str) -> str:
    """Drops what is in brackets. One that is never closed ends with its line."""
    kept = []
    depth = start = 0
    for mark in _BRACKET.finditer(text):
        if not depth:
            kept.append(text[start : mark.start()])
        start = mark.end()
        if mark[1]:
            depth += 1
        elif mark[2] and depth:
            depth -= 1
            # A label starts a sense, as in [名]书[动]预订. Round brackets may be inside one.
            if not depth and mark[2] not in ")）" and _HAN_LETTER.search(text, start, start + 2):
                kept.append("\n")
        else:  # the end of a line, or the bracket of "1)"
            depth = 0
            kept.append(mark[0])
    return "".join(kept) if depth else "".join(kept) + text[start:]


def article_senses(article: Article, language: str, example_scripts: set[str]) -> list[str]:
    """Leaves out the repeated headword, labels, and examples with their translations."""
    headword = article.headwords[0]
    senses: list[str] = []
    labels = []
    follows_example = False
    for paragraph in filter(str.strip, article.text.splitlines()):
        if _LABEL_IN_FULL.fullmatch(label := clean_term(paragraph)):
            labels.append(label)
            follows_example = False
            continue
        lines = _lines(paragraph)
        # With no number or label before it, it translates the example above.
        if follows_example and _example_start(lines[0], example_scripts) == len(lines[0]):
            lines[0] = ""
        follows_example = False
        for line in filter(None, map(str.strip, lines)):
            text = line if senses else _without_headword(line, headword, example_scripts)
            if _EXAMPLE_LABEL.match(text):
                continue
            start = _example_start(text, example_scripts)
            reference = _reference_pattern(language).search(text)
            # A reference names another headword, which would pass for an example.
            if reference and reference.start() <= start and not _quotes(text[start:], headword):
                start = len(text)
            found = _senses_in(text[:start], language)
            senses += (sense for sense in found if not _is_example_of(headword, sense))
            follows_example = bool(senses) and _lacks_translation(text[start:], example_scripts)
    return senses or labels[-1:]  # the headword may itself mean "noun"


def _quotes(text: str, headword: str) -> bool:
    """Whether the text holds the headword, as a whole word unless it is in Han."""
    return headword in (text if _HAN_LETTER.match(headword) else text.split())


def _lacks_translation(example: str, scripts: set[str]) -> bool:
    """Whether it is a phrase that is wholly in the headwords' scripts."""
    return " " in example and scripts.issuperset(filter(None, map(script_of, example)))


def _without_headword(line: str, headword: str, example_scripts: set[str]) -> str:
    rest = line[len(headword) :]
    if line[: len(headword)].casefold() != headword.casefold():
        return line
    # In one script, a word after the headword makes an example, and only a mark shows a sense.
    if example_scripts or not rest or rest.lstrip().startswith((":", "-", "–", "—")):
        return rest.lstrip(" :：-–—")
    return line


def _example_start(line: str, scripts: set[str]) -> int:
    """Where text in the headwords' scripts begins, or the length of the line if there is none."""
    for index, letter in enumerate(line):
        if script_of(letter) in scripts and not _ABBREVIATION.match(line, index):
            return index
    return len(line)


def _is_example_of(headword: str, text: str) -> bool:
    words = text.casefold().rstrip(".!?").split()
    return len(words) > 1 and f" {headword.casefold()} " in f" {' '.join(words)} "
