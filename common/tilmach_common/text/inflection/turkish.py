"""Turkish inflection. The stem changes that only some words have are listed by word."""

from collections.abc import Iterator

import regex

from tilmach_common.text.inflection.grammar import Harmony, Paradigm, WrittenGrammar, word_set

_VOWELS, _A, _I = "aeıioöuüâîû", "[ae]", "[ıiuü]"
_AFTER_VOWEL, _AFTER_CONSONANT = f"(?<=[{_VOWELS}])", f"(?<![{_VOWELS}])"
_Y, _N = (f"(?:{_AFTER_VOWEL}{letter}|{_AFTER_CONSONANT})" for letter in "yn")
_LINK = f"(?:{_AFTER_VOWEL}|{_AFTER_CONSONANT}{_I})"
_D = "(?:(?<![çfhkpsşt])d|(?<=[çfhkpsşt])t)"

# After a third person's possessive, which a compound has already, a case starts with n.
_PRONOMINAL = f"(?<={_I})n(?:{_I}|{_A}|d{_A}n?)"
# A loan is not always spoken as it is spelt, so d may follow any letter.
_CASE = f"‹{_N}{_I}n|{_Y}(?:{_I}|{_A}|l{_A})|(?:d|{_D}){_A}n?|{_PRONOMINAL}›"
_SHORT_PERSON = f"(?:m|n|k|n{_I}z|l{_A}r)"
_PERSON = f"(?:{_Y}{_I}[mz]|s{_I}n(?:{_I}z)?|l{_A}r)"
_PREDICATIVE = f"{_Y}(?:(?:{_D}{_I}|s{_A}){_SHORT_PERSON}?|m{_I}ş|ken)"
_COPULA = f"(?:‹{_D}{_I}r(?:l{_A}r)?|{_PREDICATIVE}›)"
_POSSESSIVE = f"‹{_LINK}[mn](?:{_I}z)?|{_AFTER_VOWEL}s{_I}|{_AFTER_CONSONANT}{_I}›"
_NOUN = f"""
    (?:‹l{_A}r›)?(?:{_POSSESSIVE})?
    (?:{_CASE}(?:(?<=[dt]{_A}|n)‹ki›(?:‹l{_A}r›)?(?:{_CASE})?)?)?{_COPULA}?
"""
# Other words end so more often: doğum, etkin, and verbs such as düştü.
_DOUBTFUL_NOUN = f"{_LINK}m|{_AFTER_VOWEL}n|{_AFTER_CONSONANT}{_PREDICATIVE}"
_NAME = rf"(?:‹l{_A}r›)?(?:{_POSSESSIVE})?['’]‹\w+›"
_VERB = f"""
    (?:‹{_Y}{_A}(?:bil|(?=m))|{_Y}{_I}ver›)?(?:‹m{_A}|m(?={_I}yor)›)?
    (?:‹{_D}{_I}{_SHORT_PERSON}?|s{_A}{_SHORT_PERSON}?›{_COPULA}?
      |‹{_Y}{_I}(?:p|n|n{_I}z|nc{_A})|{_Y}{_A}(?:r{_A}k|l{_I}m|y{_I}m)|s{_I}n(?:l{_A}r)?
        |m{_A}(?:d{_A}n|ks{_I}z{_I}n)|{_D}{_I}kç{_A}|s{_A}n(?:{_I}z)?{_A}›
      |‹{_LINK}yor|m{_I}ş|{_Y}{_A}c{_A}[kğ]|(?:{_LINK}|{_AFTER_CONSONANT}{_A})r|(?<=m{_A})z
        |m{_A}l{_I}|m{_A}kt{_A}›(?:‹c{_A}s{_I}n{_A}›|(?:‹{_PERSON}›)?{_COPULA}?(?:‹{_PERSON}›)?)
      |‹{_Y}{_A}n|{_D}{_I}[kğ]|{_Y}{_A}c{_A}[kğ]|m{_A}k?›{_NOUN})
"""

_HARMONY = Harmony(back="aıou", front="eiöü")
# Two vowels that no suffix joins. Those of -ki, -ken, -bil, -ver and -yor never change.
_DISHARMONY = regex.compile(
    "(?:[aı]{0}[eiuü]|[ei]{0}[aıuü]|[ou]{0}[eıiü]|[öü]{0}[aıiu])(?<!ki|ke|bi|ve)".format(
        f"[^{_VOWELS}]*"
    )
)
_ONE_SYLLABLE = regex.compile(f"[^{_VOWELS}]*[{_VOWELS}][^{_VOWELS}]*")
_LAST_SYLLABLE = regex.compile(f"[{_VOWELS}][^{_VOWELS}]*$")
_AORIST = regex.compile(f"(?:({_A})|{_I})r(?!{_A}k)")
_HARDENED = {"b": "p", "c": "ç", "d": "t", "ğ": "k", "g": "k"}
_SOFTENED = {"p": "b", "ç": "c", "t": "d", "k": "ğ"}

# Longer nouns soften freely: kitap, renk, grup.
_SHORT_NOUNS_THAT_SOFTEN = word_set("but cep çok dip gök güç kap öç rap taç tat tıp uç")
_NOUNS_THAT_DOUBLE = word_set(
    "af cet hac had hak hat haz his rab ret sır set şer şık tıp üs zam zan"
)
_NOUNS_THAT_LOSE_A_VOWEL = word_set("""
    aciz ağız ahit akıl akis akit alın asıl asır atıf avuç azil azim bağır bahis beniz beyin
    boyun böğür burun cebir cehil cisim cürüm defin devir ecir emir fasıl fesih fetih fikir
    geniz göğüs gönül hacim haciz hapis hasım havil hayır hazım hışım hiciv hizip hüküm hüzün
    ilim isim izin kabir kadir kahır karın kasır kasıt katil kavim kavis kayıp kayıt kayın kesir
    keşif keyif kibir kısım koyun kutup küfür lafız lütuf metin meyil misil mühür nabız nakış
    nakil nakit nazım nefis nehir nesil nesir nutuk oğul omuz ömür özür rehin resim ritim sabır
    satıh seyir sihir şahıs şehir şekil şükür tavır ufuk vahiy vakıf vakit vasıf zabıt zehir
    zihin zikir zulüm
""")
_SHORT_VERBS_WITH_HIGH_AORIST = word_set("al bil bul dur gel gör kal ol öl san var ver vur")
_VERBS_THAT_SOFTEN = ("et", "git", "güt", "tat")  # with their compounds, such as kaydet
_RAISED_VERBS = {"di": "de", "yi": "ye"}

_FUNCTION_WORDS = word_set("""
    adeta ama ancak aniden artık belki belli beri bile birlikte böyle çünkü daha dahi değil diye
    eğer gibi hala hâlâ halde hangi hani hatta hele hemen için ile ilişkin işte kadar karşı
    karşın kendi meğer nasıl neden niçin oysa öyle rağmen sanki sonra şimdi şöyle üzere veya
    yahut yani yine yoksa da de var yok zaten olarak oldukça gittikçe bana beni benim sana seni
    senin ona onu onun onda ondan onunla onlar onlara onları onların onlarda onlardan buna bunu
    bunun şuna şunu şunun
""")


def _noun_stems(stem: str, ending: str) -> Iterator[str]:
    yield stem
    if ending[0] not in _VOWELS:
        return
    hard = _HARDENED.get(stem[-1], stem[-1])
    if hard != stem[-1]:  # kitap, kitabı
        is_short = len(stem) <= len("kat") and stem[-2] in _VOWELS
        if not is_short or stem[:-1] + hard in _SHORT_NOUNS_THAT_SOFTEN:
            yield stem[:-1] + hard
    if stem[-2] not in _VOWELS:
        if stem[-1] == stem[-2]:  # hak, hakkı; ret, reddi
            yield from {stem[:-1], stem[:-2] + hard} & _NOUNS_THAT_DOUBLE
        whole = {stem[:-1] + vowel + last for vowel in "ıiuü" for last in (stem[-1], hard)}
        yield from sorted(whole & _NOUNS_THAT_LOSE_A_VOWEL)  # şehir, şehri; kayıt, kaydı
    if stem == "suy":
        yield "su"


def _nouns(stem: str, ending: str) -> Iterator[str]:
    # The first suffix is free, since loans break harmony: saat, saati.
    if "'" not in ending and "’" not in ending and _DISHARMONY.search(ending):
        return
    yield from _noun_stems(stem, ending)
    if ending.startswith(("ları", "leri")):  # veri tabanı, veri tabanları
        softened = stem[:-1] + _SOFTENED.get(stem[-1], stem[-1])
        heads = [stem + "s"] if stem[-1] in _VOWELS else {stem, softened}
        yield from (head + vowel for head in heads for vowel in "ıiuü")


def _has_other_aorist(root: str, ending: str) -> bool:
    """The aorist of bitmek is biter, so bitir is another verb."""
    aorist = _AORIST.match(ending)
    if not aorist:
        return False
    is_short = _ONE_SYLLABLE.fullmatch(root) and root not in _SHORT_VERBS_WITH_HIGH_AORIST
    return bool(aorist[1]) != bool(is_short or root.endswith(_VERBS_THAT_SOFTEN))


def _verb_roots(stem: str, ending: str) -> Iterator[str]:
    if ending.startswith("y") and stem in _RAISED_VERBS:
        yield _RAISED_VERBS[stem]
    if ending[1:].startswith("yor"):
        yield from (stem + "a", stem + "e")  # başla, başlıyor
    hard = stem[:-1] + "t"
    if ending.startswith(tuple(_VOWELS)) and stem[-1] == "d" and hard.endswith(_VERBS_THAT_SOFTEN):
        yield hard
    yield stem


def _verbs(stem: str, ending: str) -> Iterator[str]:
    syllable = _LAST_SYLLABLE.search(stem)
    if not syllable or _DISHARMONY.search(syllable[0] + ending):
        return
    for root in _verb_roots(stem, ending):
        if not _has_other_aorist(root, ending):
            yield from (root + suffix for suffix in ("mak", "mek") if _HARMONY.allows(root, suffix))


TURKISH = WrittenGrammar(
    [
        Paradigm(f"{_NOUN}|{_NAME}", _nouns, doubtful=_DOUBTFUL_NOUN),
        Paradigm(_VERB, _verbs, is_verb=True),
    ],
    verbs_of_stem=_verbs,
    function_words=_FUNCTION_WORDS,
)
