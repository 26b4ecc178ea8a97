from tilmach_common.model.target_style import TargetStyle
from tilmach_common.text.languages import get_language
from tilmach_formats.pairs import Pair
from tilmach_training.codec.quotes import with_learnt_quotes


def learnt(target, *rows):
    pairs = [
        Pair(0, source, translation) for count, source, translation in rows for _ in range(count)
    ]
    return with_learnt_quotes(TargetStyle(), pairs, get_language("zh"), get_language(target))


def test_only_marks_that_nearly_all_translations_lack_are_left_out():
    labels = (90, "点击「确定」", "Tamam'a tıklayın"), (10, "点击「确定」", '"Tamam" deyin')
    speech = (40, "他说“好”", '"İyi" dedi'), (60, "他说“好”", "İyi dedi")
    assert learnt("tr", *labels, *speech, (5, "《书》", "Kitap")).unwritten == "「」"


def test_finnish_opens_and_closes_with_one_mark():
    assert learnt("fi", (3, "他说“好”", "Hän sanoi ”hyvä”.")).quotes == "””’’"
