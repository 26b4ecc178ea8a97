import gzip
import math

import grpc
import pytest

from support.moses_model import INI, OLD_INI, write_model
from support.processes import run, serving
from support.toy_corpus import TEST
from tilmach_common.errors import InvalidInputError
from tilmach_common.rpc.nbest import hypothesis_words
from tilmach_common.v1.decoder_pb2 import DecodeRequest
from tilmach_common.v1.decoder_pb2_grpc import DecoderStub
from tilmach_decoder.moses.job import Job

LN_10 = math.log(10)


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path)


def decode(ini, line, flags=""):
    return Job.from_arguments(["-f", str(ini), *flags.split()]).load().decode(line)


def test_the_nbest_format_with_scores_worked_by_hand(folder):
    out, _ = run("moses", "-f", folder / "moses.ini", "-n-best-list", "-", 1, stdin="b\na b\n")
    half, likely, lm = math.log(0.5), math.log(0.6), -0.4 * LN_10
    total = 0.3 * 3 * likely - 0.3 + 0.5 * lm + 2 + 0.4 + 0.8 * half
    assert out.splitlines()[1] == (
        f"1 ||| y x  ||| LexicalReordering0= 0 {likely:g} {likely:g} 0 {likely:g} 0 "
        f"Distortion0= -3 LM0= {lm:g} WordPenalty0= -2 PhrasePenalty0= 2 "
        f"TM= {half:g} {half:g} {half:g} {half:g} ||| {total:g}"
    )


def test_backing_off_in_a_pruned_model(folder):
    [entry] = decode(folder / "moses.ini", "a", "-n-best-list - 1").nbest
    assert f"LM0= {(-0.5 - 1 - 0.25 - 1) * LN_10:g} " in entry


def test_the_old_form_scores_as_the_new_one(folder):
    new, old = (decode(folder / name, "a b") for name in ("moses.ini", "old.ini"))
    assert old.best == new.best
    assert old.score == pytest.approx(new.score, abs=1e-3)


def test_the_worked_case_of_one_unknown_word(folder):
    unknown = -6.271241 / LN_10 + 1.5  # the back-off from <s>, and </s>, add the 1.5
    arpa = (folder / "arpa").read_text().replace("-2\t<unk>", f"{unknown}\t<unk>")
    (folder / "arpa").write_text(arpa)
    result = decode(folder / "old.ini", "strange", "-w -0.236574 -lm 0.062555")
    assert result.best == "strange "
    assert result.score == pytest.approx(-100.155723, abs=1e-5)


@pytest.mark.parametrize(
    ("line", "flags", "expected"),
    [
        ("a b", "-t", "y |1-1| x |0-0| "),
        ("a b", "-print-alignment-info", "y x ||| 1-0 0-1 "),
        ("a b", "-dl 0", "x y "),
        ("a b", "--distortion-limit=-1 -stack 10 -b 0.001", "y x "),
        ("a b", "-search-algorithm 1 -cube-pruning-pop-limit 50 -threads all", "y x "),
        ("a b", "-weight-overwrite Distortion0= 9", "x y "),
        ("b &amp;", "", "y &amp; "),
        ("b &amp;", "-du", "y "),
        ("c3", "-du", "c3 "),
        ("b c", "-mark-unknown", "y UNKc "),
        ("b c", "-mu -unknown-word-prefix { -unknown-word-suffix }", "y {c} "),
        ("a b", "-weight-overwrite TM= -1 -1 -1 -1", "z y "),
        ("a b", "-weight-overwrite TM= -1 -1 -1 -1 -max-phrase-length 1 -dl 0", "&quot; y "),
        ("", "", ""),
        ("", "-output-hypo-score", "0 "),
    ],
)
def test_flags(folder, line, flags, expected):
    assert decode(folder / "moses.ini", line, flags).best == expected


def test_lists_repeat_strings_unless_distinct(folder):
    def strings(flags):
        return [x.split("|||")[0] for x in decode(folder / "moses.ini", "b b", flags).nbest]

    assert strings("-n-best-list - 5") == ["y y  "] * 2
    assert strings("-n-best-list - 5 distinct") == ["y y  "]


def test_show_weights_needs_no_tables(folder):
    (folder / "phrases").write_text("damaged")
    out, _ = run("moses", "-f", folder / "moses.ini", "-show-weights")
    assert out.splitlines()[1:4] == [
        "Distortion0= 0.1",
        "LM0= 0.5",
        "UnknownWordPenalty0 UNTUNEABLE",
    ]


def test_gzipped_files_are_found_without_their_ending(folder):
    for name in ("phrases", "reordering", "arpa"):
        (folder / f"{name}.gz").write_bytes(gzip.compress((folder / name).read_bytes()))
        (folder / name).unlink()
    assert decode(folder / "moses.ini", "a b").best == "y x "


@pytest.mark.parametrize(
    ("ini", "old", "new", "message"),
    [
        (INI, "[input-factors]\n0", "[input-factors]\n0\n1", "factored models"),
        (INI, "output-factor=0", "output-factor=0,1", "factored models"),
        (INI, "0 T 0", "0 T 0\n0 G 0", "generation steps of factored models"),
        (INI, "[mapping]", "[non-terminals]\nX\n[mapping]", "syntax models"),
        (INI, "[mapping]", "[search-algorithm]\n3\n[mapping]", "only 0 .* and 1"),
        (INI, "PhraseDictionaryMemory", "PhraseDictionaryCompact", "binary tables"),
        (INI, "PhraseDictionaryMemory", "ProbingPT", "binary tables"),
        (INI, "Distortion\n", "Distortion\nOpSequenceModel path=x\n", "OpSequenceModel"),
        (
            INI,
            "Distortion\n",
            "Distortion\nKENLM name=LM0 path=arpa\n",
            "two features are called LM0",
        ),
        (INI, "Distortion\n", "Distortion\nDistortion\n", "more than one Distortion"),
        (INI, "0 T 0", "0 T 0\n1 T 1", "table 1 does not exist"),
        (INI, "0 T 0", "1 T 0", "numbered in order"),
        (INI, "[mapping]", "[inputtype]\n2\n[mapping]", "lattice"),
        (INI, "wbe-msd", "hier-mslr", "hier-mslr"),
        (INI, "[mapping]", "[lmbr]\n[mapping]", r"line 3: \[lmbr\].*not supported"),
        (INI, "TM= 0.2 0.2", "TM= 0.2", "TM needs 4 weights, not 3"),
        (INI, "LM0= 0.5\n", "", "LM0 has no weights"),
        (INI, "LM0= 0.5", "LM0= 0,5", "expected numbers"),
        (INI, "path=arpa", "path=gone", "cannot find"),
        (INI, "path=phrases", "path=old-phrases", "phrases, line 1: .* 4 probabilities"),
        (OLD_INI, "0 0 0 5", "1 0 0 5", "binary tables"),
        (OLD_INI, "#0.9", "0.9", "expected 7 weights, not 8"),
        (OLD_INI, "[weight-w]", "[generation-file]\n0 1 2 x\n[weight-w]", "generation-file"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(folder, ini, old, new, message):
    assert old in ini
    (folder / "edited.ini").write_text(ini.replace(old, new))
    with pytest.raises(InvalidInputError, match=message):
        decode(folder / "edited.ini", "a")


@pytest.mark.parametrize("flags", ["-lmbr", "-xml-input yes", "-s many", "-n-best-list x"])
def test_a_bad_flag_is_named(folder, flags):
    _, err = run("moses", "-f", folder / "moses.ini", *flags.split(), status=1)
    assert f"error: {flags.split()[0]}: " in err


def test_factored_input_fails_alone(folder):
    out, err = run("moses", "-f", folder / "moses.ini", stdin="b\na|DET\nb\n", status=1)
    assert out == "y \n\ny \n"
    assert "line 2: factored input" in err


def test_an_imported_model_decodes_the_same_and_is_served(folder):
    model = folder / "imported"
    run("import", "-f", folder / "moses.ini", "--source", "de", "--target", "en", "--out", model)
    flags = ("-n-best-list", "-", 9, "-print-alignment-info-in-n-best")
    text, _ = run("moses", "-f", folder / "moses.ini", *flags, stdin="a b &amp;\n")
    binary, _ = run("moses", "--model", model, *flags, stdin="a b &amp;\n")
    assert "&quot;" in text
    assert binary == text.replace("TM=", "TranslationModel0=")
    with (
        serving("decoder", "--model", model, "--system", "moses") as (_, addresses),
        grpc.insecure_channel(addresses["grpc"]) as channel,
    ):
        request = DecodeRequest(sentences=[{"tokens": [{"text": "a"}]}], nbest_size=2)
        nbest = DecoderStub(channel).Decode(request).sentences[0].nbest
    assert [hypothesis_words(nbest, rank) for rank in (0, 1)] == [["x"], ['"']]


def test_an_exported_model_can_be_moved_and_decodes_the_same(model, embedded, tmp_path):
    run("export", "--model", model, "--system", "morpheme", "--out", tmp_path / "first")
    exported = (tmp_path / "first").rename(tmp_path / "moved")
    tokens, _ = run("segment", "--model", model, stdin="\n".join(source for source, _ in TEST))
    text, _ = run("moses", "-f", exported / "moses.ini", stdin=tokens)
    assert text == run("moses", "--model", model, "--system", "morpheme", stdin=tokens)[0]
    served = [embedded.translate(source, system="morpheme") for source, _ in TEST]
    assert text.replace(" ", "").splitlines() == served
    _, err = run("export", "--model", model, "--system", "word", "--out", exported, status=1)
    assert "is not empty" in err
