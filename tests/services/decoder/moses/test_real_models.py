"""What users' models have: unnamed features, other encodings, and several of each part."""

import gzip
import math
import re
import subprocess
from collections import Counter

import grpc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.moses_model import ARPA, KENLM
from support.processes import run, serving
from tilmach.serving.launch import TILMACH
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.decoder_pb2 import DecodeRequest
from tilmach_common.v1.decoder_pb2_grpc import DecoderStub
from tilmach_decoder.moses.job import Job
from tilmach_decoder.moses.mbr import minimum_risk

LN_10 = math.log(10)
FIRST = "a ||| x ||| 0.5\na ||| y ||| 0.25\na b ||| u ||| 0.5\n"
SECOND = "a ||| y ||| 0.1 0.2\na ||| z ||| 0.3 0.4\nb ||| v ||| 1 1\nb b ||| w ||| 1 1\n"
TABLE = "PhraseDictionaryMemory num-features=1 path=first"
TWO_TABLES = f"{TABLE}\nPhraseDictionaryMemory num-features=2 path=second"
TABLE_WEIGHTS = "PhraseDictionaryMemory0= 1\nPhraseDictionaryMemory1= 1 1"
EITHER = "[mapping]\n0 T 0\n1 T 1\n"


@pytest.fixture
def write_ini(tmp_path):
    for name, text in {"first": FIRST, "second": SECOND, "arpa": ARPA}.items():
        (tmp_path / name).write_text(text)

    def write(features, weights, sections=""):
        path = tmp_path / "moses.ini"
        path.write_text(
            f"{sections}[feature]\nUnknownWordPenalty\n{features}\n[weight]\n{weights}\n"
        )
        return path

    return write


def nbest(ini, line, flags=""):
    """Each translation with its feature values, best first."""
    job = Job.from_arguments(
        ["-f", str(ini), "-n-best-list", "-", "99", "distinct", *flags.split()]
    )
    entries = (entry.split(" ||| ") for entry in job.load().decode(line).nbest)
    return {
        text.strip(): {
            name: pytest.approx(list(map(float, values.split())), abs=1e-3)
            for name, values in re.findall(r"(\w+)=([^A-Z]*)", features)
        }
        for text, features, _ in entries
    }


def import_model(ini, *flags, status=0):
    model = ini.with_name("imported")
    languages = ("--source", "de", "--target", "en")
    return model, run("import", "-f", ini, *languages, "--out", model, *flags, status=status)[1]


def test_unnamed_features_are_counted_by_their_implementation(write_ini):
    models = "KENLM path=arpa\nKENLM name=Big path=arpa\nSRILM path=arpa\nKENLM path=arpa"
    weights = "PhraseDictionaryMemory0= 1\nKENLM0= 1\nKENLM1= 1\nSRILM0= 1\nBig= 1"
    found = nbest(write_ini(f"{models}\n{TABLE}", weights), "a")
    assert list(found["x"]) == ["KENLM0", "Big", "SRILM0", "KENLM1", "PhraseDictionaryMemory0"]


def test_the_usual_names_still_serve_for_weights(write_ini):
    ini = write_ini(f"KENLM path=arpa\n{TABLE}", "LM0= 1\nTranslationModel0= 1")
    assert list(nbest(ini, "a")) == ["y", "x"]


def test_tokens_are_bytes(write_ini, tmp_path):
    (tmp_path / "first").write_bytes(b"k\xf6y ||| caf\xe9 ||| 1\nk\xc3\xb6y ||| \xa0x\x85 ||| 1\n")
    ini = write_ini(TABLE, "PhraseDictionaryMemory0= 1")
    ini.write_bytes(b"# f\xfcr\n" + ini.read_bytes())
    command = [*TILMACH, "moses", "-f", ini, "-dl", "0", "-n-best-list", tmp_path / "nbest", "1"]
    done = subprocess.run(
        command, input=b"k\xf6y k\xc3\xb6y \xff\n", capture_output=True, check=True
    )
    assert done.stdout == b"caf\xe9 \xa0x\x85 \xff \n"
    assert (tmp_path / "nbest").read_bytes().startswith(b"0 ||| caf\xe9 \xa0x\x85 \xff  |||")


def test_a_gzipped_kenlm_file_is_explained(write_ini, tmp_path):
    (tmp_path / "lm.gz").write_bytes(gzip.compress((KENLM / "trie.bin").read_bytes()))
    with pytest.raises(InvalidInputError, match="packed binary file"):
        nbest(write_ini(f"KENLM path=lm.gz\n{TABLE}", "KENLM0= 1 TranslationModel0= 1"), "a")


def test_importing_needs_the_name_of_another_encoding(write_ini, tmp_path):
    (tmp_path / "first").write_bytes(b"k\xf6y ||| caf\xe9 ||| 1\n")
    ini = write_ini(f"KENLM path=arpa\n{TABLE}", "KENLM0= 1\nPhraseDictionaryMemory0= 1")
    assert "--encoding latin-1" in import_model(ini, status=1)[1]
    model, _ = import_model(ini, "--encoding", "latin-1")
    assert run("moses", "--model", model, stdin="köy\n")[0] == "café \n"


def test_a_few_damaged_tokens_do_not_stop_an_import(write_ini, tmp_path):
    (tmp_path / "first").write_bytes("a ||| é ö ||| 1\n".encode() + b"b ||| x\xc3 ||| 1\n")
    model, err = import_model(write_ini(TABLE, "PhraseDictionaryMemory0= 1"))
    assert "tokens affected: 1" in err
    assert run("moses", "--model", model, stdin="a\nb\n")[0] == "é ö \nx\\xc3 \n"


def test_each_language_model_has_its_own_feature_and_weight(write_ini):
    other = KENLM / "trie.bin"
    alone = [
        nbest(
            write_ini(f"KENLM path={path}\n{TABLE}", "LM0= 1\nPhraseDictionaryMemory0= 0"), "a a a"
        )
        for path in ("arpa", other)
    ]
    features = f"KENLM path=arpa\nKENLM path={other}\n{TABLE}"
    for weights in ((1, 0.01), (0.01, 1)):
        ini = write_ini(
            features, "KENLM0= {}\nKENLM1= {}\nPhraseDictionaryMemory0= 0".format(*weights)
        )
        found = nbest(ini, "a a a", "-b 0")
        totals = []
        for text, values in found.items():
            expected = [each[text]["KENLM0"].expected[0] for each in alone]
            assert (values["KENLM0"], values["KENLM1"]) == (expected[:1], expected[1:])
            totals.append(weights[0] * expected[0] + weights[1] * expected[1])
        assert totals == pytest.approx(sorted(totals, reverse=True), abs=1e-3)
        assert len(totals) == 8


def test_the_count_of_unknown_words_is_a_feature(write_ini):
    ini = write_ini(
        f"KENLM path=arpa oov-feature=1\n{TABLE}", "KENLM0= 1 500\nTranslationModel0= 1"
    )
    best, values = next(iter(nbest(ini, "a b", "-dl 0").items()))
    assert (best, values["KENLM0"]) == ("u", [-3.5 * LN_10, 1])


def test_irstlm_has_its_own_probability_for_unknown_words(write_ini):
    ini = write_ini(f"IRSTLM path=arpa\n{TABLE}", "IRSTLM0= 1\nPhraseDictionaryMemory0= 1")
    assert nbest(ini, "strange")["strange"]["IRSTLM0"] == [(-0.5 - 7 - 1) * LN_10]


@pytest.mark.parametrize(
    ("sections", "line", "expected"),
    [
        ("", "a", {"x", "y"}),
        (EITHER, "a", {"x", "y", "z"}),
        (EITHER, "b b", {"v v", "w"}),
        ("[mapping]\n0 T 0\n0 T 1\n", "a", {"y"}),
        ("[mapping]\n0 T 0\n0 T 1\n", "b", {"b"}),
        (EITHER + "[decoding-graph-backoff]\n0\n1\n", "a", {"x", "y"}),
        (EITHER + "[decoding-graph-backoff]\n0\n1\n", "b b", {"v v"}),
        (EITHER + "[ttable-limit]\n1\n", "a", {"x", "z"}),
        (EITHER + "[ttable-limit]\n0\n1\n", "a", {"x", "y", "z"}),
    ],
)
def test_decoding_paths(write_ini, sections, line, expected):
    assert nbest(write_ini(TWO_TABLES, TABLE_WEIGHTS, sections), line).keys() == expected


def test_a_pair_is_scored_by_the_tables_on_its_path(write_ini):
    either = nbest(write_ini(TWO_TABLES, TABLE_WEIGHTS, EITHER), "a")
    assert list(either["z"].values()) == [[0], [math.log(0.3), math.log(0.4)]]
    both = nbest(write_ini(TWO_TABLES, TABLE_WEIGHTS, "[mapping]\nT 0\nT 1\n"), "a")
    assert list(both["y"].values()) == [[math.log(0.25)], [math.log(0.1), math.log(0.2)]]


def test_the_table_limit_counts_the_language_model(write_ini):
    ini = write_ini(f"KENLM path=arpa\n{TWO_TABLES}", f"KENLM0= 1\n{TABLE_WEIGHTS}", EITHER)
    assert nbest(ini, "a", "-ttl 1").keys() == {"x", "y"}  # the model does not know z


def test_the_old_form_with_two_of_each(write_ini, tmp_path):
    new = write_ini(
        f"KENLM path=arpa\nKENLM path=arpa\nDistortion\nWordPenalty\n{TWO_TABLES}",
        f"KENLM0= 0.2\nKENLM1= 0.3\nDistortion0= 0.1\nWordPenalty0= -1\n{TABLE_WEIGHTS}",
        EITHER,
    )
    (tmp_path / "old.ini").write_text(
        f"{EITHER}[ttable-file]\n0 0 0 1 first\n0 0 0 2 second\n[lmodel-file]\n8 0 3 arpa\n"
        "8 0 3 arpa\n[weight-t]\n1\n1\n1\n[weight-l]\n0.2\n0.3\n[weight-d]\n0.1\n[weight-w]\n-1\n"
    )
    jobs = (["-f", str(ini), "-n-best-list", "-", "9"] for ini in (new, tmp_path / "old.ini"))
    first, second = (Job.from_arguments(job).load().decode("a b b") for job in jobs)
    assert first == second


def test_early_distortion_cost_adds_the_jump_to_the_end(write_ini):
    ini = write_ini(f"Distortion\n{TABLE}", "Distortion0= 1\nPhraseDictionaryMemory0= 1")
    assert nbest(ini, "c d")["d c"]["Distortion0"] == [-3]
    assert nbest(ini, "c d", "-edc")["d c"]["Distortion0"] == [-4]


def test_minimum_bayes_risk_prefers_what_the_probable_translations_share(write_ini, tmp_path):
    rows = {"u v w": 0.4, "x y z": 0.31, "x y z z": 0.29}
    (tmp_path / "first").write_text("".join(f"a ||| {text} ||| {p}\n" for text, p in rows.items()))
    ini = write_ini(TABLE, "PhraseDictionaryMemory0= 1")
    expected = {
        "": "u v w ",
        "-mbr": "x y z ",
        "-mbr -mbr-scale 9": "u v w ",
        "-mbr -mbr-size 2": "u v w ",
    }
    for flags, best in expected.items():
        assert Job.from_arguments(["-f", str(ini), *flags.split()]).load().decode("a").best == best


@given(st.lists(st.lists(st.integers(0, 2), max_size=7), min_size=1, max_size=6))
def test_the_risk_is_one_minus_smoothed_bleu(candidates):
    def bleu(words, reference):
        precisions = []
        for n in range(1, 5):
            own, other = (
                Counter(tuple(x[i : i + n]) for i in range(len(x) - n + 1))
                for x in (words, reference)
            )
            precisions.append(((own & other).total() + (n > 1)) / max(own.total() + (n > 1), 1))
        return math.prod(precisions) ** 0.25 * math.exp(
            min(0, 1 - len(reference) / max(len(words), 1))
        )

    scores = [-0.3 * rank for rank in range(len(candidates))]
    risks = [
        sum(
            math.exp(scores[j]) * (1 - bleu(words, other))
            for j, other in enumerate(candidates)
            if j != i
        )
        for i, words in enumerate(candidates)
    ]
    assert risks[minimum_risk(candidates, scores, 1)] == pytest.approx(min(risks))


def test_all_of_it_is_imported_and_served(write_ini):
    models = f"KENLM name=LM0 path=arpa oov-feature=1\nKENLM name=LM1 path={KENLM / 'probing.bin'}"
    features = f"Distortion\n{models}\nWordPenalty\nPhrasePenalty\n{TWO_TABLES}"
    weights = (
        f"Distortion0= 1 LM0= 0.5 -1 LM1= 0.4 WordPenalty0= 1 PhrasePenalty0= 1\n{TABLE_WEIGHTS}"
    )
    ini = write_ini(features, weights, EITHER + "[xml-input]\ninclusive\n")
    model, err = import_model(ini)
    assert "does not keep -xml-input inclusive" in err
    flags = ("-n-best-list", "-", 9, "-xml-input", "inclusive")
    lines = 'a b b c\na <n translation="köy" prob="0.5">b</n>\n'
    text = run("moses", "-f", ini, *flags, stdin=lines)[0]
    imported = run("moses", "--model", model, *flags, stdin=lines)[0]
    assert "köy" in text
    assert imported.replace("LexicalReordering0= 0 0 0 0 0 0 ", "") == text.replace(
        "PhraseDictionaryMemory", "TranslationModel"
    )

    with (
        serving("decoder", "--model", model, "--system", "moses") as (_, addresses),
        grpc.insecure_channel(addresses["grpc"]) as channel,
    ):
        request = DecodeRequest(sentences=[{"tokens": [{"text": "a"}]}])
        served = DecoderStub(channel).Decode(request).sentences[0].nbest
    values = dict(zip(served.feature_names, served.hypotheses[0].features, strict=True))
    expected = next(iter(nbest(ini, "a").values()))
    assert expected["LM0"] == [values["language_model"], values["language_model_unknown"]]
    assert expected["LM1"] == [values["language_model_2"]]
    _, err = run(
        "export", "--model", model, "--system", "moses", "--out", model.with_name("out"), status=1
    )
    assert "one language model" in err
