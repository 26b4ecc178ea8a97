"""Turkish and Kazakh inflection."""

from collections.abc import Iterator

from tilmach_gateway.glossary.inflection.grammar import Harmony, Paradigm, WrittenGrammar


def _turkish() -> WrittenGrammar:
    vowels, a, i = "aeıioöuüâîû", "[ae]", "[ıiuü]"
    after_vowel, after_consonant = f"(?<=[{vowels}])", f"(?<![{vowels}])"
    y, n = (f"(?:{after_vowel}{letter}|{after_consonant})" for letter in "yn")
    link, d = f"(?:{after_vowel}|{after_consonant}{i})", "(?:d|(?<=[çfhkpsşt])t)"
    # After a third person's possessive, which a compound has already, a case starts with n.
    pronominal = f"(?<={i})n(?:{i}|{a}|d{a}n?)"
    case = f"‹{n}{i}n|{y}(?:{i}|{a}|l{a})|{d}{a}n?|{pronominal}›"
    short_person, person = f"(?:m|n|k|n{i}z|l{a}r)", f"(?:{y}{i}[mz]|s{i}n(?:{i}z)?|l{a}r)"
    copula = f"(?:‹{d}{i}r(?:l{a}r)?|{y}(?:{d}{i}|s{a}){short_person}?|{y}m{i}ş|{y}ken›)"
    possessive = f"‹{link}[mn](?:{i}z)?|{after_vowel}s{i}|{after_consonant}{i}›"
    noun = f"""
        (?:‹l{a}r›)?(?:{possessive})?
        (?:{case}(?:(?<=[dt]{a}|n)‹ki›(?:‹l{a}r›)?(?:{case})?)?)?{copula}?
    """
    verb = f"""
        (?:‹{y}{a}(?:bil|(?=m))›)?(?:‹m{a}|m(?={i}yor)›)?
        (?:‹{d}{i}{short_person}?|s{a}{short_person}?|{y}{i}(?:p|n|n{i}z|nc{a})|{y}{a}(?:r{a}k|l{i}m)
            |s{i}n(?:l{a}r)?|m{a}d{a}n|{y}{a}y{i}m›{copula}?
          |‹{link}yor|m{i}ş|{y}{a}c{a}[kğ]|(?:{link}|{after_consonant}{a})r|(?<=m{a})z|m{a}l{i}
            |m{a}kt{a}›(?:‹{person}›)?{copula}?(?:‹{person}›)?
          |‹{y}{a}n|{d}{i}[kğ]|{y}{a}c{a}[kğ]|m{a}k?›{noun})
    """
    harmony = Harmony(back="aıou", front="eiöü")
    hardened = {"b": "p", "c": "ç", "d": "t", "ğ": "k", "g": "k"}

    def stems(stem: str, ending: str) -> Iterator[str]:
        yield stem
        if ending[0] in vowels and stem[-1] in hardened:
            yield stem[:-1] + hardened[stem[-1]]  # kitap, kitabı

    def nouns(stem: str, ending: str) -> Iterator[str]:
        yield from stems(stem, ending)
        if ending[0] in vowels and not set(stem[-2:]) & set(vowels):
            if stem[-1] == stem[-2]:
                yield stem[:-1]  # hak, hakkı
            for base in stems(stem, ending):  # şehir, şehri; kayıt, kaydı
                yield from (base[:-1] + vowel + base[-1] for vowel in "ıiuü")
        if ending[0] in vowels and stem == "suy":
            yield "su"
        if ending.startswith(("ları", "leri")):  # veri tabanı, veri tabanları
            softened = stem[:-1] + {"p": "b", "ç": "c", "t": "d", "k": "ğ"}.get(stem[-1], stem[-1])
            heads = [stem + "s"] if stem[-1] in vowels else {stem, softened}
            yield from (head + vowel for head in heads for vowel in "ıiuü")

    def verbs(stem: str, ending: str) -> Iterator[str]:
        roots = list(stems(stem, ending))
        if ending[1:].startswith("yor"):
            roots += [stem + "a", stem + "e"]  # başla, başlıyor
        for root in roots:
            yield from (root + suffix for suffix in ("mak", "mek") if harmony.allows(root, suffix))

    paradigms = [
        Paradigm(rf"{noun}|(?:‹l{a}r›)?(?:{possessive})?['’]‹\w+›", nouns),
        Paradigm(verb, verbs, is_verb=True),
    ]
    return WrittenGrammar(paradigms)


def _kazakh() -> WrittenGrammar:
    vowels, a, i = "аәеёоөұүыіэюя", "[ае]", "[ыі]"
    after_vowel, after_consonant = f"(?<=[{vowels}и])", f"(?<![{vowels}])"
    link = f"(?:{after_vowel}|{after_consonant}{i})"
    voiceless = "(?<=[пфкқтсшщчцхһбвгд]ь?)"
    d, g = f"(?:д|{voiceless}т)", f"(?:[ғг]|{voiceless}[қк])"
    m = f"(?:м|(?<=[жзмнң])б|{voiceless}п)"
    plural = f"‹(?:(?<=[{vowels}иуйр])л|(?<=[лмнңжз]ь?)д|{voiceless}т){a}р›"
    possessive = f"‹{link}(?:м|м{i}з|ң|ң{i}з)|{after_vowel}с{i}|{after_consonant}{i}›"
    n = f"(?:(?<=[{vowels}имнң])н|(?<![{vowels}]){d})"
    case = f"""‹{n}{i}ң?|{g}{a}|{d}{a}н?|(?<=[мнң])н{a}н|{m}ен|{d}{a}й|{d}{a}[ғг]{i}
        |(?<={i})н(?:{a}н?|д{a}(?:[ғг]{i}|й)?)?|(?<={i}[мң]){a}›"""
    noun = f"(?:{plural})?(?:{possessive})?(?:{case})?"
    person = f"(?:{m}{i}[нз]|с{i}ң(?:д{a}р)?|с{i}з(?:д{a}р)?)"
    short_person = f"(?:м|ң|[қк]|ңд{a}р|ң{i}з(?:д{a}р)?)"
    present = f"(?:{after_vowel}й|{after_consonant}{a})"
    verb = f"""
        (?:‹{m}{a}›)?
        (?:‹(?:{d}{i}|с{a}){short_person}?|{present}(?:д{i}|{person}|й{i}[нқк])?|с{i}н
            |{link}(?:п(?:т{i}|{person})?|ң{i}з(?:д{a}р)?|ңд{a}р)|{g}{a}л{i}›
          |‹{g}{a}н|(?:{after_vowel}й|{after_consonant}{a})т{i}н|(?:{after_vowel}|{a})р|{m}{a}[сқк]|у›
           (?:‹{person}›|{noun}))
    """
    hardened = {"б": "п", "ғ": "қ", "г": "к"}

    def nouns(stem: str, ending: str) -> Iterator[str]:
        yield stem
        if ending[0] in vowels:
            last = hardened.get(stem[-1], stem[-1])  # кітап, кітабы
            yield from (stem[:-1] + last, stem + "ь")
            if not set(stem[-2:]) & set(vowels):  # орын, орны
                yield from (stem[:-1] + vowel + last for vowel in "ыі")

    def verbs(stem: str, ending: str) -> Iterator[str]:
        root = stem[:-1] if stem[-1] in "аеыі" else stem  # сөйле, сөйлеу; оқы, оқу
        softened = stem[:-1] + {"п": "б", "қ": "ғ", "к": "г"}.get(stem[-1], stem[-1])
        yield from {softened + "у", root + "у"} if stem[-1] in "ыі" else {softened + "у"}
        if stem[-1] == "й":
            yield stem[:-1] + "ю"  # қой, қою

    paradigms = [Paradigm(noun, nouns), Paradigm(verb, verbs, is_verb=True)]
    return WrittenGrammar(paradigms)


TURKISH, KAZAKH = _turkish(), _kazakh()
