"""Kazakh inflection in Cyrillic spelling."""

from collections.abc import Iterator

from tilmach_common.text.inflection.grammar import Paradigm, WrittenGrammar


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
    return WrittenGrammar(paradigms, verbs_of_stem=verbs)


KAZAKH = _kazakh()
