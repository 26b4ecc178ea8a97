import pytest

from tilmach_gateway.translate.checker import Checker, Fault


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
