import random

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from support.processes import run
from support.toy_corpus import TEST
from tilmach_common.rpc.nbest import hypothesis_words
from tilmach_common.text.languages import get_language
from tilmach_training.combining.outside_sentence import OutsideSentence
from tilmach_training.combining.system_output import Scored, SystemOutput


@pytest.fixture
def files(tmp_path):
    names = (tmp_path / f"file{i}" for i in range(99))

    def write(*contents):
        paths = [next(names) for _ in contents]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode())
        return paths

    return write


@pytest.mark.parametrize("aligner", ["ihmm", "ter"])
def test_plain_lines_vote_with_no_model(files, aligner):
    systems = files(
        "One cat sat on the U.S. mat, twice.\n\nonly one speaks\n",
        "\ufeffThe cat sat in the U.S. mat, twice.\r\n\r\n\r\n",
        "The cat sat on the U.S. rug, twice.\n \n\n\n\n",
    )
    out, _ = run("combine", "--aligner", aligner, *systems)
    assert out == "The cat sat on the U.S. mat, twice.\n\nonly one speaks\n"


def test_chinese_votes_by_character_and_keeps_its_script(files):
    systems = files("學生 看見 那些 書 。", "醫生看見這些書。", "學生購買這些書。")
    assert run("combine", *systems)[0] == "學生看見這些書。\n"
    assert run("combine", "--target", "zh", *systems)[0] == "学生看见这些书。\n"


def test_an_nbest_list_votes_by_its_scores_and_is_unescaped(files):
    nbest = "0 ||| a &amp; x ||| f= 1 ||| {}\n0 ||| a &amp; y ||| f= 1 ||| {} ||| 0-0\n"
    for scores, winner in (((-1, -9), "x"), ((-9, -1), "y")):
        systems = files(nbest.format(*scores), "a & x", "a & y")
        assert run("combine", *systems)[0] == f"a & {winner}\n"


def test_the_sentence_level_vote_keeps_one_whole_line(files):
    lines = ["x b c d e f", "a b c y e f", "a b c d e z"]
    assert run("combine", "--vote", "sentence", *files(*lines))[0].strip() in lines


def test_tuning_learns_to_trust_the_one_good_system(files):
    rng = random.Random(0)

    def data(count):
        right = [[f"w{rng.randrange(50)}" for _ in range(9)] for _ in range(count)]
        wrong = [[word if rng.random() < 0.7 else "bad" for word in row] for row in right]
        return ["".join(" ".join(row) + "\n" for row in rows) for rows in (wrong, wrong, right)]

    test, dev = data(20), files(*data(60))
    tuning = [f"--dev-reference={dev[2]}", *(f"--dev={path}" for path in dev)]
    untuned, tuned = (
        sacrebleu.corpus_bleu(
            run("combine", *files(*test), *options)[0].splitlines(), [test[2].splitlines()]
        ).score
        for options in ([], tuning)
    )
    assert untuned < 60 < 90 < tuned


def test_a_language_model_breaks_a_tie(files, model):
    source, right = TEST[0]
    wrong = right[:2] + "猫" + right[3:]
    *systems, text, sources = files(wrong, right, f"{right}\n" * 3, source)
    assert run("combine", *systems, "--model", model, "--source", sources)[0] == f"{right}\n"
    assert run("combine", *systems, "--monolingual", text)[0] == f"{right}\n"


def test_a_placeholder_that_all_have_appears_once(files):
    systems = files("%1$s a b c d {name}", "a b {name} %1$s c d", "{name} a b c d %1$s")
    assert sorted(run("combine", *systems)[0].split()) == sorted(
        ["%1$s", "{name}", "a", "b", "c", "d"]
    )


def test_a_line_past_the_limit_is_kept_and_named(files):
    out, err = run("combine", *files("a\n" + "b " * 5000, "a\nc"))
    assert out == "a\n" + "b " * 5000 + "\n"
    assert "file0, line 2 is kept as it is: too many tokens" in err


@given(
    st.lists(
        st.sampled_from(["a", "B", "x-y", ",", ".", "(", "'", "%s", "3", " ", " "]), max_size=9
    )
)
def test_tokens_join_into_the_text_that_they_came_from(parts):
    text = " ".join("".join(parts).split())
    sentence = OutsideSentence({"A": [Scored(text, 0, 1)]}, get_language("en"))
    assert sentence.join(hypothesis_words(sentence.lists()[0])) == text


def test_a_list_may_have_a_title_blank_lines_and_gaps(files):
    [path] = files("my system\n\n2|||c|||f=0|||-1\n\n0 ||| a ||| f= 0 ||| -2\n")
    texts = [[each.text for each in own] for own in SystemOutput.read(path).sentences]
    assert texts == [["a"], [], ["c"]]


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        (["a\nb\n", "a\n"], [], "file0 has 2 sentences but"),
        (["0 ||| a ||| f ||| 1\n1 ||| b ||| f ||| nan", "a\nb"], [], "file0, line 2: expected"),
        (["99999999999 ||| a ||| f ||| 1", "a"], [], "file0, line 1: sentences must be"),
        (["a", "a"], ["--dev", "x"], "--dev once for each of the 2 systems"),
        (["a", "a"], ["--source", "x"], "--source needs --model"),
        (["a"], ["nothing.txt"], "cannot read nothing.txt"),
    ],
)
def test_mistakes_get_a_clear_error(files, contents, options, message):
    out, err = run("combine", *files(*contents), *options, status=1)
    assert message in err
    assert not out
