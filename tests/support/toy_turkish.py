"""A generated corpus in Chinese, English and Turkish, with a tiny model-written grammar.

Its Turkish has vowel harmony, a final k that softens, and an apostrophe after a name.
"""

import itertools
import random

NOUNS = {
    "tablo": ("table", "表格"),
    "sayfa": ("page", "页面"),
    "belge": ("document", "文档"),
    "dosya": ("file", "文件"),
    "hücre": ("cell", "单元格"),
    "pencere": ("window", "窗口"),
    "satır": ("row", "行"),
    "sütun": ("column", "列"),
    "klasör": ("folder", "目录"),
    "formül": ("formula", "公式"),
    "başlık": ("heading", "标题"),
    "çubuk": ("bar", "横条"),
    "grafik": ("chart", "图表"),
    "kaynak": ("source", "来源"),
}
VERBS = {"silin": ("delete", "删除"), "açın": ("open", "打开"), "seçin": ("select", "选择")}
_MORE = "bölüm yorum durum sürüm görünüm dizin biçim resim alan ekran yazı çizgi kutu menü örnek"
_MORE += " özellik aralık boşluk seçenek kenarlık simge nesne liste ayar komut sorgu ölçü kural"
STEMS = [*NOUNS, *_MORE.split()]
PROGRAMS = ("Writer", "Impress", "Calc")


def pieces(noun, case, plural=False):
    """As they are written. `case` is "object" or "place"."""
    parts = [noun]
    if plural:
        parts.append("lar" if _vowel(noun) in "aıou" else "ler")
    vowel, last = _vowel("".join(parts)), parts[-1][-1]
    if case == "place":
        return [*parts, ("t" if last in "kçst" else "d") + ("a" if vowel in "aıou" else "e")]
    narrow = dict(zip("aıoueiöü", "ııuuiiüü", strict=True))[vowel]
    parts[-1] = parts[-1].removesuffix("k") + "ğ" * (last == "k")
    return [*parts, "y" * (last == vowel) + narrow]


def form(*arguments, **options):
    return "".join(pieces(*arguments, **options))


def _vowel(word):
    return next(letter for letter in reversed(word) if letter in "aıoueiöü")


def sentence(verb, thing, place, plural=False):
    """By language."""
    (do, 做), (what, 物), (where, 处) = VERBS[verb], NOUNS[thing], NOUNS[place]
    return {
        "en": f"{do.title()} {what} in {'every ' * plural}{where}.",
        "zh": f"在{'所有' * plural}{处}中{做}{物}。",
        "tr": f"{form(place, 'place', plural).capitalize()} {form(thing, 'object')} {verb}.",
    }


# Training never shows the first as a place, nor the second as an object.
NEVER_PLACE, NEVER_OBJECT = "sütun", "kaynak"


def corpus(source):
    rows = [
        sentence(*each)
        for each in itertools.product(VERBS, NOUNS, NOUNS, (False, True))
        if each[1] not in (each[2], NEVER_OBJECT) and each[2] != NEVER_PLACE
    ]
    rows = random.Random(0).sample(rows, 200)
    for (noun, (what, 物)), (verb, (do, 做)) in itertools.product(NOUNS.items(), VERBS.items()):
        rows.append({"en": what.title(), "zh": 物, "tr": noun.capitalize()})
        if noun != NEVER_PLACE:
            rows.append(
                {"en": f"In {what}", "zh": f"在{物}中", "tr": form(noun, "place").capitalize()}
            )
        if noun != NEVER_OBJECT:
            tr = f"{form(noun, 'object').capitalize()} {verb}."
            rows.append({"en": f"{do.title()} {what}.", "zh": f"{做}{物}。", "tr": tr})
        for program, ending in zip(PROGRAMS, ("da", "te", "ta"), strict=True):
            if noun != NEVER_OBJECT:
                tr = f"{program}'{ending} {form(noun, 'object')} {verb}."
                rows.append(
                    {
                        "en": f"{do.title()} {what} in {program}.",
                        "zh": f"在 {program} 中{做}{物}。",
                        "tr": tr,
                    }
                )
    return list(dict.fromkeys((row[source], row["tr"]) for row in rows))


def morphology():
    rows = [f"{word}\t{word}\n" for word in (*STEMS, *VERBS)]
    shown = [stem for stem in STEMS if stem not in (NEVER_PLACE, NEVER_OBJECT)]
    for noun, case, plural in itertools.product(shown, ("object", "place"), (False, True)):
        own = pieces(noun, case, plural)
        rows.append(f"{''.join(own)}\t{' '.join((noun, *own[1:]))}\n")
    return "".join(rows)
