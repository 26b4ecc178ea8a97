import pytest

from tilmach_training.steps.step import Given, Runner, Step
from tilmach_training.steps.workspace import Workspace


class Base:
    def __init__(self, *parts):
        self.parts = parts

    def has(self, part):
        return part in self.parts

    def copy(self, part, folder):
        (folder / "copied").touch()


@pytest.mark.parametrize(
    ("base", "changed", "expected"),
    [
        (None, [], ["alignment", "table", "network", "vote"]),
        (Base("table", "network", "vote"), [], []),
        (Base("table", "network", "vote"), [Given.SEQ2SEQ_OPTIONS], ["network", "vote"]),
        (Base("network", "vote"), [], ["alignment", "table", "vote"]),
        (Base("table", "network", "vote"), [Given.CORPUS], ["alignment", "table", "vote"]),
    ],
)
def test_only_what_is_missing_or_out_of_date_is_run(tmp_path, base, changed, expected):
    ran = []

    def step(name, *inputs, kept=True):
        return Step(name, inputs, lambda _: ran.append(name), kept)

    steps = [
        step("vote", "table", "network"),
        step("table", "alignment"),
        step("alignment", Given.CORPUS, kept=False),
        step("network", Given.SEQ2SEQ_OPTIONS),
    ]
    with Workspace.open(tmp_path / "model", "a") as workspace:
        for _ in range(2):  # the second run resumes, and finds nothing to do
            Runner(steps, workspace, base=base, changed=changed).run()
        copied = {path.parent.name for path in workspace.model.glob("*/copied")}
    assert ran == expected
    assert copied == {"vote", "table", "network"} - set(expected)
