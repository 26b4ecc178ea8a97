"""What a correction teaches about other sentences. The toy corpus has no apples and no tea."""

import contextlib
import json
import shutil

import pytest

import tilmach
from support import toy_corpus
from support.processes import run, train_arguments
from tilmach_common.rpc.warnings import kind_name

APPLE = "دوست ئالمىنى ئالدى.", "朋友购买苹果。"
TEA = "دوست چاينى ئالدى.", "朋友购买茶叶。"
OTHER = "دوختۇر بازاردا چاينى كۆردى.", "医生在市场看见茶叶。"


@pytest.fixture
def opened(model, tmp_path):
    """All that one test opens share a state folder, as the replicas of a gateway do."""
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            tilmach.load(model, state=tmp_path / "state", **options)
        )


def ask(translator, text, **options):
    return translator.translate_batch([text], **options)[0]


def test_a_new_word_counts_at_once_in_every_system_and_replica_until_it_is_withdrawn(opened):
    first, second = opened(), opened()
    before = ask(second, OTHER[0])
    assert "unknown_word" in map(kind_name, before.warnings)
    [correction] = first.add_correction(*TEA)
    for translator in (first, second, opened()):
        reply = ask(translator, OTHER[0], include_systems=True)
        assert {reply.text, *reply.systems.values()} == {OTHER[1]}
        assert not reply.approved and not reply.warnings
    assert ask(second, OTHER[0], ignore_memory=True).text == before.text
    first.replace_correction(correction.id, "朋友购买红茶。")
    assert second.translate(OTHER[0]) == "医生在市场看见红茶。"
    first.withdraw_correction(correction.id)
    assert ask(second, OTHER[0]) == before


@pytest.mark.parametrize("form", ["چايلارنى", "چايلىرىنى", "چايدا"])
def test_a_word_that_was_learnt_in_one_form_is_translated_in_others(opened, form):
    translator = opened()
    translator.add_correction(*TEA)
    assert "茶叶" in translator.translate(f"دوختۇر {form} كۆردى.")


def test_one_wrong_correction_does_not_overturn_a_well_attested_word(opened):
    translator = opened()
    translator.add_correction("دوست كىتابنى ئالدى.", "朋友购买骆驼。")
    others = [p for p in toy_corpus.TEST if "كىتاب" in p[0] and "دوست" not in p[0]]
    assert others
    assert [translator.translate(source) for source, _ in others] == [t for _, t in others]


def test_a_changed_term_is_not_taken_for_part_of_the_full_stop_or_the_verb(opened):
    translator = opened()
    translator.add_correction("كىتابنى ئالدى.", "购买图册。")
    assert translator.translate("دوست گۈلنى ئالدى.") == "朋友购买花。"


def test_a_correction_that_is_wrong_throughout_leaves_shorter_sentences_alone(opened):
    translator, other = opened(), "ناننى ئالدى."
    before = translator.translate(other)
    translator.add_correction("دوست ناننى ئالدى.", "老师吃完的饭。")
    assert translator.translate(other) == before


def test_a_few_corrections_that_agree_overturn_it(opened):
    translator = opened()
    translator.learn(
        [(s, t.replace("书", "图册")) for s, t in toy_corpus.TRAIN if "كىتاب" in s][:5]
    )
    others = [(s, t.replace("书", "图册")) for s, t in toy_corpus.TEST if "كىتاب" in s]
    assert [translator.translate(source) for source, _ in others] == [t for _, t in others]


def test_a_formulas_function_is_called_what_the_user_last_called_it(opened):
    translator, other = opened(), "دوختۇر =ORTALAMA(B2:B9) كۆردى."
    [first] = translator.add_correction("دوست =ORTALAMA(A1) ئالدى.", "朋友购买=AVERAGE(A1)。")
    assert "=AVERAGE(B2:B9)" in translator.translate(other)
    assert "ORTALAMA.txt" in translator.translate("دوختۇر ORTALAMA.txt كۆردى.")
    [second] = translator.add_correction("دوست =ORTALAMA(C1) كۆردى.", "朋友看见=ORTALAMA(C1)。")
    assert "=ORTALAMA(B2:B9)" in translator.translate(other)
    translator.withdraw_correction(second.id)
    assert "=AVERAGE(B2:B9)" in translator.translate(other)
    translator.withdraw_correction(first.id)
    assert "=ORTALAMA(B2:B9)" in translator.translate(other)
    translator.add_correction("=EĞER(A1>0;MAK(A1;2);0)", "=IF(A1>0;MAX(A1;2);0)")
    assert "=MAX(IF(B1;1;2);3)" in translator.translate("دوست =MAK(EĞER(B1;1;2);3) كۆردى.")


def test_a_near_match_changes_only_the_word_that_differs(opened):
    translator = opened()
    start = "دوختۇر شەھەردە ئۇزۇن يول يۈرۈپ ھېرىپ كېلىپ"
    translator.add_correction(f"{start} ناننى ئالدى.", "大夫长途跋涉，疲惫地进城，然后购买面包。")
    reply = ask(translator, f"{start} گۈلنى ئالدى.")
    assert (reply.text, reply.approved) == ("大夫长途跋涉，疲惫地进城，然后购买花。", False)


def test_named_memories_teach_each_other_nothing(opened):
    opened(memory="first").add_correction(*TEA)
    assert opened(memory="first").translate(OTHER[0]) == OTHER[1]
    for name in ("", "second"):
        reply = ask(opened(memory=name), OTHER[0], include_near_matches=True)
        assert "茶" not in str(reply.text) + "".join(match.target for match in reply.matches)


def test_a_store_that_is_deleted_takes_its_lessons_with_it(opened, tmp_path):
    translator = opened()
    translator.add_correction(*TEA)
    shutil.rmtree(tmp_path / "state")
    translator.add_correction(*APPLE)
    assert "茶" not in translator.translate(OTHER[0])


def test_an_older_model_repeats_corrections_and_its_new_version_learns_from_them(
    fixed_model, tmp_path
):
    state = tmp_path / "state"
    with tilmach.load(fixed_model, state=state) as old:
        old.add_correction(*TEA)
        assert old.translate(TEA[0]) == TEA[1] and "茶" not in old.translate(OTHER[0])
    corpus = toy_corpus.write_corpus(tmp_path / "train", toy_corpus.TRAIN[:60])
    run(*train_arguments(corpus, tmp_path / "new", "--from", fixed_model))
    with tilmach.load(tmp_path / "new", state=state) as new:
        assert "茶叶" in new.translate(OTHER[0])


def test_the_command_learns_a_file_and_says_what_it_left_out(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    rows = ["ug\tzh", "\t".join(TEA), "{n} نان\t馕"]
    (tmp_path / "pairs.tsv").write_text("\n".join(rows), encoding="utf-8")
    said = run("learn", "--model", copy, tmp_path / "pairs.tsv")[1]
    assert "Learnt 1 pair\n" in said and "left out 1" in said and "pairs.tsv, line 3" in said
    assert run("translate", "--model", copy, stdin=OTHER[0])[0].strip() == OTHER[1]
    assert json.loads(run("corrections", "list", "--model", copy)[0])["origin"] == "pairs.tsv"


def test_learning_a_file_again_undoes_no_work_and_its_rivals_are_not_approved(
    model, opened, tmp_path
):
    rows = [("ug", "zh"), TEA, APPLE, OTHER, (OTHER[0], "大夫在市场看见茶叶。")]
    (tmp_path / "pairs.tsv").write_text("\n".join(map("\t".join, rows)), encoding="utf-8")
    command = "learn", "--model", model, "--state", tmp_path / "state", tmp_path / "pairs.tsv"
    assert "not approved: 1" in run(*command)[1]
    translator = opened()
    assert ask(translator, TEA[0]).approved and not ask(translator, OTHER[0]).approved
    translator.add_correction(TEA[0], "朋友购买红茶。")
    [apple] = translator.corrections(search="苹果")
    translator.withdraw_correction(apple.id)
    assert "left out 2" in run(*command)[1]
    assert translator.translate(TEA[0]) == "朋友购买红茶。"
    assert not ask(translator, APPLE[0]).approved


def test_post_editing_scores_each_sentence_before_learning_it_and_stores_nothing(model, tmp_path):
    test = toy_corpus.write_corpus(tmp_path / "test", [TEA, OTHER, TEA, toy_corpus.TRAIN[0]])
    result = json.loads(
        run("evaluate", "--model", model, "--test", test, "--post-edit", "--json")[0]
    )
    assert (result["all"]["segments"], result["new"]["segments"]) == (4, 2)
    assert result["new"]["static"] < result["new"]["learning"] < 90
    assert not model.with_name("model.state").exists()
