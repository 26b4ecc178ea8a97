"""A generated Uyghur-Chinese corpus with a tiny model-written grammar, so that tests know the
right translation of a sentence that training never saw."""

import itertools
import random

SUBJECTS = {"ئوقۇغۇچى": "学生", "دوختۇر": "医生", "دېھقان": "农民", "ئىشچى": "工人", "دوست": "朋友"}
OBJECTS = {
    "كىتاب": "书",
    "قەلەم": "钢笔",
    "نان": "面包",
    "گۈل": "花",
    "گېزىت": "报纸",
    "ئۈزۈم": "葡萄",
}
PLACES = {"بازار": "市场", "شەھەر": "城市", "دۇكان": "商店"}
VERBS = {"كۆر": "看见", "ئال": "购买", "ئىزدى": "寻找"}


def sentences():
    """Every sentence of the grammar, shuffled: verb last in Uyghur, and object last in Chinese."""
    pairs = []
    for subject, place, thing, plural, verb in itertools.product(
        SUBJECTS, [None, *PLACES], OBJECTS, [False, True], VERBS
    ):
        where = f"{place}دا " if place else ""
        source = f"{subject} {where}{thing}{'لار' if plural else ''}نى {verb}دى."
        target = (
            f"{SUBJECTS[subject]}{'在' + PLACES[place] if place else ''}{VERBS[verb]}"
            f"{'这些' if plural else ''}{OBJECTS[thing]}。"
        )
        pairs.append((source, target))
    random.Random(0).shuffle(pairs)
    return pairs


TRAIN, TEST = sentences()[:400], sentences()[400:440]


def interface_strings():
    """Model-written English and Turkish, with placeholders that a phrase might bring in."""
    things = {
        "file": "dosya",
        "page": "sayfa",
        "key": "anahtar",
        "apple": "elma",
        "user": "kullanıcı",
    }
    kinds = {"new": "yeni", "old": "eski", "small": "küçük", "primary": "birincil"}
    actions = {"save": "kaydet", "open": "aç", "delete": "sil", "sell": "sat", "print": "yazdır"}
    pairs = []
    for (thing, şey), (kind, tür), (action, eylem) in itertools.product(
        things.items(), kinds.items(), actions.items()
    ):
        pairs += [
            (f"{action.title()} {kind} {thing}", f"{tür.title()} {şey} {eylem}"),
            (f"Never {action} {thing} ({kind}).", f"{şey.title()} {eylem}mayın ({tür})."),
            (f"{action.title()} one {thing}", f"%(n)s {şey} {eylem}"),
            (f"{action} %d {kind} {thing}", f"%d {tür} {şey} {eylem}"),
        ]
    return list(dict.fromkeys(pairs))


def morphology():
    rows = [[word] for word in (*SUBJECTS, *OBJECTS, *PLACES)]
    rows += [[place, "دا"] for place in PLACES] + [[verb, "دى"] for verb in VERBS]
    rows += [[thing, *ending] for thing in OBJECTS for ending in (["نى"], ["لار", "نى"])]
    return "".join(f"{''.join(morphs)}\t{' '.join(morphs)}\n" for morphs in rows * 3)


def write_corpus(prefix, pairs, tags=("ug", "zh")):
    for tag, side in zip(tags, zip(*pairs, strict=True), strict=True):
        text = "".join(f"{line}\n" for line in side)
        prefix.with_name(f"{prefix.name}.{tag}").write_text(text, encoding="utf-8")
    return prefix
