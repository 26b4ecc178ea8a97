"""Uyghur inflection: number, possession, case and clitics, and the verb without its voices."""

from collections.abc import Iterator

import regex

from tilmach_common.text.inflection.grammar import Harmony, Paradigm, WrittenGrammar, word_set
from tilmach_common.text.languages import get_language

# Named, because an editor shows a pattern that mixes directions of writing out of order.
_A, _E, _I, _RAISED_E, _Y = "ا", "ە", "ى", "ې", "ي"
_VOWELS = "اەىېوۇۆۈ"
_AFTER_VOWEL, _AFTER_CONSONANT = f"(?<=[{_VOWELS}])", f"(?<![{_VOWELS}])"
_LOW, _ANY_LOW, _HIGH = "[اە]", "[اەى]", "[ىۇۈ]"
_LINK = f"(?:{_AFTER_VOWEL}|{_AFTER_CONSONANT}{_HIGH})"
_D = f"(?:د|{_AFTER_CONSONANT}ت)"
_G = f"(?:[غگ]|{_AFTER_CONSONANT}[قك])"
_NOT_LAST = "(?=.)"  # a vowel is only weakened before another suffix

_PLURAL = f"‹ل{_LOW}ر|ل[ىې]ر(?=ى)›"
_THIRD_PERSON = f"{_AFTER_VOWEL}سى|{_AFTER_CONSONANT}ى"
_POSSESSIVE = f"‹{_LINK}(?:م|مىز|ڭ|ڭىز|ڭل{_LOW}ر)|{_THIRD_PERSON}›"
_SIMPLE_CASE = f"‹نىڭ|نى|(?:{_G}|{_D})(?:{_LOW}|ى(?=مۇ|لا|دۇر|كى|چۇ))|{_D}ىن|{_G}ىچە|{_D}ەك|چىلىك›"
_CASE = f"(?:‹{_D}ىكى|نىڭكى›(?:{_PLURAL})?(?:{_POSSESSIVE})?(?:{_SIMPLE_CASE})?|{_SIMPLE_CASE})"
_CLITIC = f"(?:‹مۇ|لا|چۇ|[غق]ۇ|{_D}ۇر(?:مەن|سەن|لەر|لار)?|مەن|سەن|سىلەر|مىك[ىە]ن|ئىدى|ى?كەن›)"
_NOUN = f"(?:{_PLURAL})?(?:{_POSSESSIVE}(?:‹چە›)?)?(?:{_CASE})?{_CLITIC}{{0,2}}"
_DOUBTFUL_NOUN = f"{_LINK}[مڭ]|لا|مەن|سەن|{_D}ۇر|چىلىك|ى?كەن"
# After one syllable, la is not "only" but makes a verb: bash (head), bashla (begin).
_MAKES_A_VERB = f"(?=لا$)(?<!(?:[{_VOWELS}].*){{2}})"

_PERSON = "(?:مەن|سەن|سىز|مىز|سىلەر|لا)"
_SHORT_PERSON = f"(?:م|ڭ|ڭىز|ڭل{_LOW}ر|[قك]|لە)"
_PAST = f"(?:{_HIGH}{_SHORT_PERSON}|ى)"
_PRESENT = f"(?:{_AFTER_VOWEL}ي|{_AFTER_CONSONANT}ى)"
_AORIST = f"(?:{_AFTER_VOWEL}|{_AFTER_CONSONANT}{_LOW})"
_PARTICIPLE = (
    f"‹(?:{_G}|{_PRESENT}?دىغ){_ANY_LOW}ن(?:لى[قكغگ])?|{_LINK}ش|م{_LOW}س(?:لى[قكغگ])?|م{_LOW}[قك]›"
)
_VERB = f"""
    (?:‹{_LINK}ۋ(?:[اېى]ل|[ەې]ت|[ەې]ر)›)?
    (?:‹(?:{_AFTER_VOWEL}ي|{_AFTER_CONSONANT}){_LOW}ل{_ANY_LOW}?{_NOT_LAST}›)?
    (?:‹م{_ANY_LOW}›)?
    (?:‹(?:{_LINK}|ي)ۋات›(?:‹م{_ANY_LOW}›)?)?
    (?:{_PARTICIPLE}(?:‹ى?{_D}{_PAST}|سېرى|چە›|{_NOUN})
      |‹{_D}{_PAST}|س{_LOW}{_SHORT_PERSON}?|سىڭىز|سى(?=مۇ|لا)|سۇن
        |{_PRESENT}(?:دۇ|{_PERSON}|دىكەن{_PERSON}?)
        |(?:{_AFTER_VOWEL}يت?|{_AFTER_CONSONANT}{_LOW}ت?)ت{_PAST}
        |{_AORIST}(?:ي|يلى|م(?:دۇ|{_PERSON})|ر{_PERSON}?)
        |{_LINK}(?:پ(?:تۇ|تىكەن|(?:تى)?{_PERSON})?|ڭ(?:ل{_LOW}ر)?)
        |م{_LOW}[قك](?:چى{_PERSON}?|ت{_LOW})
        |{_G}(?:ىلى|ىن|{_LOW}چ(?:[قك]{_LOW})?|[ۇۈ](?:چە|دەك|م|ڭ|سى|مىز)|{_LOW}ي)›
       (?:{_CLITIC}|‹كى›)?
    )?
"""

_HARMONY = Harmony(back="اوۇ", front="ەۆۈ")
# The suffixes that have a back and a front form, when they come first.
_HARMONIC = regex.compile(f"(?:[لغقگكدت]|^){_LOW}(?!ك)|[ۇۈ]")
_CLITIC_ONLY = regex.compile("لا|مۇ|چۇ")
# su, süyi; heq, heqqi; reng, renggi
_IRREGULAR_STEMS = {"سۈي": "سۇ", "سۇي": "سۇ", "ھەقق": "ھەق", "رەڭگ": "رەڭ", "جەڭگ": "جەڭ"}
_LINKING_Y = regex.compile(f"(?<=[{_VOWELS}].+[وۇۈ]){_Y}$")  # arzu, arzuyum
_UNMISTAKABLE = 5  # letters of a stem, after which a suffix may be misspelt
_COMPOUND_PLURAL = "لىرى"
_SHORT_VERB = regex.compile(f"[دي][{_E}{_RAISED_E}]{_Y}?")  # "say" and "eat"
_NOT_AFTER_SHORT_VERB = regex.compile("[شغق]")

_PRONOUNS = [
    pronoun + case
    for pronoun in ("ئۇ", "بۇ", "شۇ")
    for case in ("نى", "نىڭ", "نىڭغا", "نىڭدا", "نىڭدىن", "نىڭدەك", "نىڭدىكى", "نچىلىك")
]
_OTHER_FUNCTION_WORDS = word_set("""
    مېنى مېنىڭ سېنى سېنىڭ ماڭا ساڭا
    قانچىلىك بالدۇر بىلەن بەلكى چۈنكى ياكى لېكىن يەنە يەنى ھەتتا پەقەت مەسىلەن
    بار يوق باشقا ھەققىدە ئوخشاش تۈپەيلى ئارقىلىق ئانچە
""")
_FUNCTION_WORDS = frozenset(
    word + clitic for word in (*_PRONOUNS, *_OTHER_FUNCTION_WORDS) for clitic in ("", "مۇ", "لا")
)


def _stems(stem: str, ending: str) -> Iterator[str]:
    harmonic = None if _CLITIC_ONLY.match(ending) else _HARMONIC.match(ending)
    for base in (stem, *get_language("ug").unweakened_stems(stem, ending)):
        is_plain = base == stem and len(stem) >= _UNMISTAKABLE
        if not harmonic or is_plain or _HARMONY.allows(base, harmonic[0]):
            yield base


def _nouns(stem: str, ending: str) -> Iterator[str]:
    yield from _stems(stem, ending)
    if ending[0] in _VOWELS and stem in _IRREGULAR_STEMS:
        yield _IRREGULAR_STEMS[stem]
    if ending[0] in _VOWELS and _LINKING_Y.search(stem):
        yield stem[:-1]
    if ending[0] in _VOWELS and stem[-1] in "غگ":
        yield stem[:-1] + {"غ": "ق", "گ": "ك"}[stem[-1]]  # the older spelling voices them
    if ending.startswith(_COMPOUND_PLURAL):
        # A compound is listed with its possessive suffix, and the plural goes before that.
        yield stem + ("سى" if stem[-1] in _VOWELS else _I)


def _verbs(stem: str, ending: str) -> Iterator[str]:
    roots = [root for root in _stems(stem, ending) if root[2:]]
    if _SHORT_VERB.fullmatch(stem) and not _NOT_AFTER_SHORT_VERB.match(ending):
        roots += [stem[0] + _E, stem[0] + _RAISED_E]
    for root in roots:
        # Dictionaries weaken a root's last vowel before the suffix, or else do not.
        weakened = root[:-1] + _I if root[-1] in (_A, _E) and root[2:] else root
        for infinitive in _INFINITIVES:
            if _HARMONY.allows(root, infinitive):
                yield from {root + infinitive, weakened + infinitive}


_INFINITIVES = ("ماق", "مەك")
UYGHUR = WrittenGrammar(
    [
        Paradigm(f"(?!{_MAKES_A_VERB}){_NOUN}", _nouns, doubtful=_DOUBTFUL_NOUN),
        Paradigm(_VERB, _verbs, is_verb=True),
    ],
    infinitives=_INFINITIVES,
    verbs_of_stem=_verbs,
    function_words=_FUNCTION_WORDS,
)
