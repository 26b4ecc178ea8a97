"""A real pretrained model, from the command line to the vote. The memory is model-written."""

import itertools

import pytest
from huggingface_hub import snapshot_download

import tilmach
from support.processes import run, serving, train_arguments

T5 = "google-t5/t5-small"
THINGS = {"file": "Akte", "page": "Tafel", "row": "Leiste", "list": "Aufstellung", "map": "Skizze"}
KINDS = {"new": "neue", "old": "alte", "small": "kleine", "first": "erste", "last": "letzte"}
ACTIONS = {"Save": "Sichere", "Open": "Öffne", "Delete": "Tilge", "Print": "Drucke"}
PAIRS = [
    (f"{action} the {kind} {thing}.", f"{ACTIONS[action]} die {KINDS[kind]} {THINGS[thing]}.")
    for action, kind, thing in itertools.product(ACTIONS, KINDS, THINGS)
]
NEWS = "The government announced on Monday that taxes will rise next year."


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    try:
        snapshot_download(T5, allow_patterns=["*.json", "*.model", "model.safetensors"])
    except OSError:
        pytest.skip(f"{T5} cannot be downloaded")
    out = tmp_path_factory.mktemp("t5") / "model"
    run("train", "--source=en", "--target=de", "--pretrained", T5, "--out", out)
    return out


@pytest.fixture(scope="module")
def translator(alone, tmp_path_factory):
    with tilmach.load(alone, state=tmp_path_factory.mktemp("state")) as opened:
        yield opened


def test_no_sentence_of_a_line_is_dropped(translator):
    text = translator.translate("Mr. Smith bought a house. His dog is black. The train was late.")
    assert all(word in text for word in ("Herr Smith", "Haus", "Hund", "Zug"))


@pytest.mark.parametrize("kept", ["%(count)d", "{user}", "Ctrl+S", "北京", "Győr", "C:\\a\\b.txt"])
def test_what_the_network_cannot_or_must_not_write_is_kept(translator, kept):
    text = translator.translate(f"The children saw {kept} in the morning.")
    assert text.count(kept) == 1 and "Kinder" in text


def test_a_term_and_a_tag_hold(translator):
    source, terms = "Please close the <b>big window</b> now.", {"window": "Luke"}
    [reply] = translator.translate_batch([source], html=True, glossary=terms)
    assert "Luke</b>" in reply.text and "Fenster" not in reply.text


def test_with_no_memory_it_learns_a_term_from_a_correction_until_that_is_withdrawn(translator):
    source, other = "The printer is very old.", "My brother bought a printer yesterday."
    before, corrected = translator.translate(other), translator.translate(source)
    [correction] = translator.add_correction(source, corrected.replace("Drucker", "Plotter"))
    assert translator.translate(other) == before.replace("Drucker", "Plotter") != before
    translator.withdraw_correction(correction.id)
    assert translator.translate(other) == before


def test_a_pair_that_it_does_not_know_is_refused(alone, tmp_path):
    command = "train", "--source=ug", "--target=zh", "--pretrained", T5, "--out", tmp_path / "m"
    assert "only English to German" in run(*command, status=1)[1]


def test_the_memory_decides_its_own_kind_of_text_and_the_network_the_rest(translator, tmp_path):
    def write(name, pairs):
        for side, tag in enumerate(("en", "de")):
            (tmp_path / f"{name}.{tag}").write_text("\n".join(p[side] for p in pairs), "utf-8")
        return tmp_path / name

    test, dev = PAIRS[::19], PAIRS[1::7]
    train = write("train", [pair for pair in PAIRS if pair not in test + dev])
    options = "--dev", write("dev", dev), "--granularity=word", "--vote=word", "--aligner=ihmm"
    outside = "--no-repeats", "--pretrained", T5, "--pretrained-minutes=0.05"
    model = tmp_path / "model"
    run(*train_arguments(train, model, *options, *outside, source="en", target="de"))
    with (
        serving("--model", model, "--http-port", 0) as (_, addresses),
        tilmach.connect(addresses["grpc"]) as served,
    ):
        replies = served.translate_batch([s for s, _ in test] + [NEWS], include_systems=True)
    assert not any(reply.missing_services for reply in replies)
    assert [reply.text for reply in replies[:-1]] == [target for _, target in test]
    assert "Regierung" in replies[-1].text and "government" in replies[-1].systems["word"]
    assert not replies[-1].warnings
