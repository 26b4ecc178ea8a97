import pytest

from tilmach_gateway.translate.checker import Checker, Fault, check_human_translation


@pytest.mark.parametrize(
    ("source", "required", "translation", "faults"),
    [
        ("Open a.pdf (2 pages)", ["a.pdf", "2"], "打开a.pdf（2页）", []),
        ("Open a.pdf", ["a.pdf"], "打开a。pdf", [Fault.MISSING]),
        ("From 5 to 5", ["5", "5"], "从5到", [Fault.MISSING]),
        ("Take 15 or 5", ["15", "5"], "取15或", [Fault.MISSING]),
        ("Removed", [], "。", [Fault.NO_WORDS]),
        ("Removed %s", ["%s"], "%s", [Fault.NO_WORDS]),
        ("Most agree", [], "93%同意", [Fault.NEW_NUMBER]),
        ("Take 5", ["5"], "取5和5", [Fault.NEW_NUMBER]),
        ("One pear", [], "%(n)s armut", [Fault.NEW_VARIABLE]),
        ("See the site", [], "见 http://a.example", [Fault.NEW_VARIABLE]),
        ("%s has %d", ["%s", "%d"], "%d有%s", [Fault.ORDER]),
        ("%1$s has %2$d", ["%1$s", "%2$d"], "%2$d有%1$s", []),
        ("(off)", [], "）（关", [Fault.UNPAIRED]),
        ("a) off", [], "关)", []),
    ],
)
def test_faults_are_found_in_the_text_alone(source, required, translation, faults):
    findings = Checker(source, required, needs_words=True).check(translation)
    assert [finding.fault for finding in findings] == faults


@pytest.mark.parametrize(
    ("source", "target", "faults"),
    [
        ("%s of %d", "%2$d içinde %1$s", []),
        ("{} and {}", "{1} ve {0}", []),
        ("50% off", "%50 indirim", []),
        ("%B %d, %Y %p", "%d.%m.%Y", []),
        ("Step 1", "第一步", []),
        ("May", "5月", []),
        ("1,500,000 people", "150万人", []),
        ("1,000.5 km", "1.000,5 km", []),
        ("Press Enter", "按<Enter>键", []),
        ("{n, plural, one {He} other {They}}", "{n, plural, other {Onlar}}", []),
        ("%s of %d", "%d içinde %s", [Fault.MISSING, Fault.NEW_VARIABLE]),
        ('<a href="%(url)s">Help</a>', "Yardım", [Fault.MISSING, Fault.LOST_TAG]),
        ("Page %1 of %2", "Sayfa %1", [Fault.MISSING]),
        ("Hello {{ name }}", "Merhaba {{ ad }}", [Fault.MISSING, Fault.NEW_VARIABLE]),
        ("Save", "<b></b>", [Fault.NO_WORDS]),
        ("Pay 500", "Öde", [Fault.LOST_NUMBER]),
        ("Pay 500 once", "一次付50", [Fault.LOST_NUMBER]),
        ("See https://example.org", "Bakınız", [Fault.LOST_TAG]),
        ("Size (px)", "Boyut (px", [Fault.UNPAIRED]),
    ],
)
def test_a_person_may_do_what_the_machine_may_not(source, target, faults):
    assert check_human_translation(source, target) == faults
