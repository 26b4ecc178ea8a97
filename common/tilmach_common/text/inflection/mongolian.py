"""Mongolian inflection in Cyrillic spelling, with its fleeting vowels and hidden consonants."""

from collections.abc import Iterator

import regex

from tilmach_common.text.inflection.grammar import Harmony, Paradigm, WrittenGrammar, word_set

_VOWELS, _SHORT_VOWELS = "аэиоуөүыяеёюй", "аэоөи"
_A, _AA, _AI = "[аэоө]", "(?:аа|ээ|оо|өө)", "[аэо]й"
_CONSONANT = f"[^{_VOWELS}ьъ]"
_AFTER_VOWEL, _AFTER_CONSONANT = f"(?<=[{_VOWELS}])", f"(?<={_CONSONANT})"
_HELPER = f"(?:(?<![жчш]){_AFTER_CONSONANT}{_A}|(?<=[жчшгк])и)"  # a vowel that parts consonants
_HELPING = f"{_HELPER}?"
# Before a suffix's vowel stands the stem's consonant, or a г that follows a vowel or н.
_G = f"(?:{_AFTER_CONSONANT}|(?<=[{_VOWELS}][йяеё])|(?<=[{_VOWELS}н])г)"
_N_OR_G = f"(?:{_G}|(?<!н)н)"


def _long(consonants: str, link: str = _G) -> str:
    """A suffix that starts with a long vowel, of which a stem's и or я is the first half."""
    return f"(?:{link}‹{_AA}{consonants}›|(?<=[ияёе])‹{_A}{consonants}›)"


_PLURAL = f"""(?:{_N_OR_G}‹ууд|үүд›|(?<=и)‹уд›|‹чууд|чүүд›|(?<=ч)(?:и‹д›|‹д›(?=.)))"""
_GENITIVE = f"(?:{_G}‹ийн|ын›|(?:(?<=н)|н)‹ий|ы›|(?<=й)‹н›)"
_DATIVE = f"""(?:
    (?:{_HELPING}н|(?<=[дтсзжчшцхкпфб]|{_CONSONANT}{{2}})[{_SHORT_VOWELS}])?‹д›
    |(?<=[рсгвкпфбд]ь?)‹т›)"""
_CASE = f"""(?:
    {_GENITIVE}|{_DATIVE}|{_G}‹ийг|ыг›|(?<=[{_VOWELS}н])‹г›
    |{_long("с", _N_OR_G)}|{_long("р")}|‹т{_AI}›|‹[рл](?:уу|үү)›)"""
_REFLEXIVE = _long("")
_NOUN = f"""
    {_PLURAL}?
    (?:{_GENITIVE}‹х(?:{_A}н|и|н(?=.))?›{_CASE}?{_REFLEXIVE}?
      |(?:{_G}‹ийн|ын›|(?<=н)‹ы|ий›н|(?<=й)‹н›)‹д›{_REFLEXIVE}?
      |‹т{_AI}›{_CASE}?{_REFLEXIVE}?
      |{_CASE}?{_REFLEXIVE}?)
"""
_ATTRIBUTIVE = f"(?:{_AFTER_VOWEL}(?<!й)|{_HELPER})‹н›"
_PLURAL_FOR_N = f"(?:(?<=[{_SHORT_VOWELS}ү])‹д›|(?<=ч)‹д›(?=.)){_CASE}?{_REFLEXIVE}?"

_PARTICIPLE = f"""(?:
    {_HELPING}‹с{_A}н|сн(?=.)|д{_A}г|дг(?=.)|м{_AA}р|х(?=[{_VOWELS}])›
    |(?:{_HELPER}|{_AFTER_VOWEL})‹х›)"""
_VERB = f"""
    (?:{_HELPING}‹чих|цг{_AA}›)?
    (?:{_PARTICIPLE}(?:‹гүй›)?{_NOUN}
      |{_long(f"(?:д|ч|р{_AI}|с{_AI})")}|{_long("")}‹гүй›{_NOUN}|(?<=гэ)‹эд›
      |{_HELPING}‹чих|цг{_AA}|н{_A}|л{_AA}|[жч](?:ээ)?|[вб]{_A}л|т{_A}л|м{_A}гц|нг{_AA}|нгуут|нгүүт|лгүй
          |с{_AA}р|тугай|түгэй|хл{_AA}р|[ьъ]?[яеё]›)
"""
# Many nouns and adverbs were made with these.
_DOUBTFUL_VERB = f"{_long('')}|{_HELPING}‹н|в|вч›"

_HARMONY = Harmony(back="аоуяёы", front="эөү")
_LOAN = regex.compile("[еиюкпф]")  # a word with one of these may take either kind of suffix
_FIRST_VOWEL = regex.compile("[аоуэөү]")
_SHORTEST_VERBS = ("гэ", "уу", "уя", "яа", "оё")
_INVARIABLE = ("гүй", "жээ", "чээ")
_CLUSTER = regex.compile(f"[{_VOWELS}].*{_CONSONANT}{{2}}$|ь{_CONSONANT}$")
_FLEETING = regex.compile(f"(?<=[{_VOWELS}].*{_CONSONANT})[{_SHORT_VOWELS}](?={_CONSONANT}$)")

_FUNCTION_WORDS = word_set("""
    арай байтугай бараг боловч болон бөгөөд гэвч гэхдээ дандаа дараа дараах доод дээд ердөө зөвхөн
    нэлээд төлөө тулд тухай улмаас харин хаана хаанаас хэдийгээр хэзээ хэрвээ эсвэл яагаад
    бол уу үү шүү манай миний надад танай танд таны чамд чиний
""")


def _harmonious(bases: Iterator[str], ending: str) -> Iterator[str]:
    vowel = None if ending.startswith(_INVARIABLE) else _FIRST_VOWEL.search(ending)
    for base in bases:
        if not vowel or _HARMONY.allows(base, vowel[0]) or _LOAN.search(base):
            yield base


def _lost_vowels(stem: str) -> str:
    """The short vowels that the stem's own allow after them."""
    for first, following in (("өү", "өэи"), ("оё", "оаи"), ("ауяы", "аи")):
        if any(vowel in stem for vowel in first):
            return following
    return "эи"


def _noun_stems(stem: str, ending: str) -> Iterator[str]:
    yield stem
    if stem[-1] == "и":
        yield stem[:-1] + "ь"  # хууль, хуулиар
    if ending[0] in _VOWELS and stem[-1] not in _VOWELS:
        if ending.startswith("ий"):
            yield from (stem + "ь", stem + "и")  # хууль, хуулийн
        yield from (
            stem + vowel for vowel in "аэоө" if _HARMONY.allows(stem, vowel)
        )  # дарга, даргын
        if _CLUSTER.search(stem):  # ажил, ажлын
            yield from (stem[:-1].rstrip("ь") + vowel + stem[-1] for vowel in _lost_vowels(stem))


def _nouns(stem: str, ending: str) -> Iterator[str]:
    return _harmonious(_noun_stems(stem, ending), ending)


def _nouns_in_n(stem: str, ending: str) -> Iterator[str]:
    """Their plural takes the place of the н: иргэн, иргэд; ажилчин, ажилчдын."""
    if stem[-1] == "ч":
        yield stem + "ин"
    elif stem.endswith(("чи", "ши", "хи", "гэ", "зэ", "мтэ", "лтэ", "лта", "ёо", "шүү")):
        yield stem + "н"


def _verb_stems(stem: str, ending: str) -> Iterator[str]:
    if stem[-1] in _VOWELS:
        if stem[2:] or stem in _SHORTEST_VERBS:
            yield stem + "х"
    elif stem[-1] == "ь":
        yield stem[:-1] + "их"
    else:
        for root in {stem, _FLEETING.sub("", stem)}:  # амрах, амарсан
            vowels = _lost_vowels(stem)
            for vowel in vowels if stem[-1] in "жчшг" else vowels.replace("и", ""):
                yield root + vowel + "х"


def _verbs(stem: str, ending: str) -> Iterator[str]:
    return _harmonious(_verb_stems(stem, ending), ending)


MONGOLIAN = WrittenGrammar(
    [
        Paradigm(_NOUN, _nouns),
        Paradigm(_ATTRIBUTIVE, _nouns, doubtful=".+"),
        Paradigm(_PLURAL_FOR_N, _nouns_in_n),
        Paradigm(_VERB, _verbs, is_verb=True),
        Paradigm(_DOUBTFUL_VERB, _verbs, is_verb=True, doubtful=".+"),
    ],
    verbs_of_stem=_verbs,
    function_words=_FUNCTION_WORDS,
)
