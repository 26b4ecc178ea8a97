"""A chat server as the only voter, so that whatever it writes would reach the user."""

import json
import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach
from support import toy_corpus
from support.chat_server import chat_server, completion
from support.processes import run, train_arguments
from tilmach_common.errors import TilmachError
from tilmach_pretrained.chat_replies import translation_in

KEY = "a-secret-for-the-chat-server"


def ask(translator, text, **options):
    return translator.translate_batch([text], **options)[0].text


@pytest.fixture(scope="module")
def server():
    with chat_server(lambda text: text) as running:
        yield running


@pytest.fixture(scope="module")
def chat_model(server, tmp_path_factory):
    out = tmp_path_factory.mktemp("chat") / "model"
    command = "train", "--source=en", "--target=de", "--chat-model=small", f"--out={out}"
    said = run(*command, f"--chat-server={server.url}", env={"TILMACH_CHAT_KEY": KEY})[1]
    assert server.calls[0][0]["authorization"] == f"Bearer {KEY}" and KEY not in said
    assert not any(KEY.encode() in file.read_bytes() for file in out.rglob("*.*"))
    return out


@pytest.fixture(scope="module")
def translator(chat_model, tmp_path_factory):
    with tilmach.load(chat_model, state=tmp_path_factory.mktemp("state")) as opened:
        yield opened


@pytest.mark.parametrize(
    "reply",
    [
        "Das Haus ist alt.",
        '"Das Haus ist alt."',
        "Sure! Here is the translation:\n\nDas Haus ist alt.\n\nLet me know if you need more.",
        'Das Haus ist alt. (Note: "Haus" means house.)',
        "Das Haus ist alt. I hope this helps!",
        "Das Haus\n\nist alt.",
        "**Translation:** Das Haus ist alt.",
        "German: „Das Haus ist alt.“",
        "```\nDas Haus ist alt.\n```",
        "<think>The user wants German.\nHaus is neuter.</think>\nDas Haus ist alt.",
    ],
)
def test_talk_around_the_translation_is_dropped(reply):
    assert translation_in(reply, "The house is old.", "de") == "Das Haus ist alt."


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        ("", "de"),
        ("<think>It is about a house", "de"),
        ("I'm sorry, but I can't help with that.", "de"),
        ("The house is old.", "de"),
        ("Das Haus " * 50, "de"),
        ("This is an old house.", "zh"),
    ],
)
def test_a_reply_that_is_no_translation_is_not_used(reply, target):
    assert translation_in(reply, "The house is old.", target) == ""


def test_a_text_about_translating_is_not_taken_for_talk():
    assert translation_in("翻译：已完成", "Translation: done", "zh") == "翻译：已完成"


@pytest.mark.parametrize(
    ("source", "replies", "expected"),
    [
        ("It weighs 1,250.5 tons.", ["Es wiegt 1.250,5 Tonnen."], "Es wiegt 1.250,5 Tonnen."),
        ("It costs 1.25 euros.", ["Es kostet 125 Euro."], "Es kostet 1.25 Euro."),
        ("In the U.S. of the 1930s.", ["In den USA der 1930er."], "In den USA der 1930er."),
        ("It was May 30, 2005.", ["Es war der 30. Mai 2005."], "Es war der 30. Mai 2005."),
        (
            "Open from 9 am to 5:30 p.m.",
            ["Offen von 09.00 bis 17.30."],
            "Offen von 09:00 bis 17:30.",
        ),
        ("On the 3rd day.", ["Am 3. Tag."], "Am 3. Tag."),
        ("A 13-year-old boy.", ["Ein 13-jähriger Junge."], "Ein 13-jähriger Junge."),
        ("Input and output.", ["Ein- und Ausgabe."], "Ein- und Ausgabe."),
        ("Copy %s to %d disks.", ["Auf X2 Platten X1 kopieren."], "Auf %s Platten %d kopieren."),
        ("Open {name} now.", ["Jetzt X1 öffnen."], "Jetzt {name} öffnen."),
        (
            "Edit notes.txt now.",
            ["Jetzt Notizen ändern.", "Jetzt X1 ändern."],
            "Jetzt notes.txt ändern.",
        ),
        (
            'Click "Save" (twice).',
            ["(Zweimal) auf «Sichern» klicken."],
            "(Zweimal) auf „Sichern“ klicken.",
        ),
    ],
)
def test_atoms_and_marks_come_out_as_the_source_has_them(
    server, translator, source, replies, expected
):
    waiting = iter(replies)
    server.answer = lambda _: next(waiting)
    assert translator.translate(source) == expected


def test_tags_follow_their_words(server, translator):
    server.answer = {"Press the [red button] now.": "Jetzt den [roten Knopf] drücken."}.get
    reply = ask(translator, "Press the <b>red button</b> now.", html=True)
    assert reply == "Jetzt den <b>roten Knopf</b> drücken."


def test_the_prompt_has_terms_and_corrections_and_a_term_holds_if_it_is_ignored(server, translator):
    [correction] = translator.add_correction("The printer is slow.", "Das Druckgerät ist langsam.")
    server.answer = lambda text: "Drucker und X1." if "X1" in text else "Drucker und Schacht."
    server.calls.clear()
    reply = ask(translator, "A printer and a tray.", glossary={"tray": "Papierfach"})
    assert reply == "Drucker und Papierfach."
    prompt = json.dumps(server.calls[0][1]["messages"], ensure_ascii=False)
    assert "Papierfach" in prompt and "Druckgerät" in prompt
    translator.withdraw_correction(correction.id)
    translator.translate("A printer and a tray.")
    assert "Druckgerät" not in json.dumps(server.calls[-1][1], ensure_ascii=False)


def test_another_memorys_corrections_are_not_sent(server, chat_model, tmp_path):
    server.answer = lambda _: "Der Drucker ist neu."
    with tilmach.load(chat_model, state=tmp_path, memory="first") as first:
        first.add_correction("The printer is secret.", "Der Drucker ist geheim.")
    with tilmach.load(chat_model, state=tmp_path, memory="second") as second:
        second.translate("The printer is new.")
    assert "geheim" not in json.dumps(server.calls[-1][1])


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_structure_survives_a_voter_that_shuffles_and_drops_it(server, translator, seed):
    chance = random.Random(seed)

    def garbled(text):
        for mark in '()[]"':
            text = text.replace(mark, f" {mark} ")
        words = [
            w.upper() + "x" if w.isalpha() else w for w in text.split() if chance.random() < 0.85
        ]
        return " ".join(["Wort", *chance.sample(words, len(words))])

    server.answer = garbled
    source = 'Send <b>the "big file"</b> to %s (about 25 pages) and <i>keep %d copies</i>.'
    text = ask(translator, source, html=True)
    assert [text.count(part) for part in ("%s", "%d", "25", "(", ")")] == [1] * 5
    assert text.index("%s") < text.index("%d") and text.index("(") < text.index(")")
    assert text.count("<b>") == text.count("</b>") > 0 and "[" not in text


@pytest.mark.parametrize(
    "answer",
    [
        lambda _: "",
        lambda _: completion("Das Haus", "length"),
        lambda _: {"choices": []},
        lambda _: ["no", "completion"],
        lambda text: (500, {"error": {"message": f"{text} {KEY}"}}),
        lambda _: (307, {}),
    ],
)
def test_a_failure_is_an_error_that_quotes_nothing(server, translator, answer):
    server.answer = answer
    server.calls.clear()
    with pytest.raises(TilmachError) as caught:
        translator.translate("The house is old.")
    assert "house" not in str(caught.value) and KEY not in str(caught.value)
    assert len(server.calls) == 1


def test_one_failure_leaves_the_other_texts(server, translator):
    server.answer = lambda text: (500, {}) if "car" in text else "Das Haus."
    replies = translator.translate_batch(["The house.", "The car."])
    assert [(r.text, bool(r.status.code)) for r in replies] == [("Das Haus.", False), ("", True)]


def test_a_slow_server_meets_the_deadline(server, chat_model, tmp_path):
    server.answer = lambda _: time.sleep(3) or "Das Haus."
    with (
        tilmach.load(chat_model, state=tmp_path, timeout=0.5) as hurried,
        pytest.raises(TilmachError, match="deadline"),
    ):
        hurried.translate("The house.")


def test_a_key_for_another_service_is_never_sent(server, chat_model):
    server.answer = lambda _: "Das Haus."
    env = {"OPENAI_API_KEY": KEY, "OPENAI_ORG_ID": KEY, "OPENAI_LOG": "debug"}
    out, said = run("translate", "--model", chat_model, stdin="The house.", env=env)
    assert out.strip() == "Das Haus." and "house" not in said
    assert KEY not in str(server.calls[-1][0])


def test_a_model_with_no_memory_is_no_base_for_one(chat_model, tmp_path):
    for tag, word in (("en", "house"), ("de", "Haus")):
        (tmp_path / f"pairs.{tag}").write_text("".join(f"{word} {n}\n" for n in range(20)))
    command = train_arguments(tmp_path / "pairs", tmp_path / "new", source="en", target="de")
    assert "made with no memory" in run(*command, "--from", chat_model, status=1)[1]


def test_a_stored_address_alone_cannot_send_text_off_the_machine(monkeypatch):
    from tilmach_pretrained.chat import allowed
    from tilmach_pretrained.settings import ChatSettings

    stored = ChatSettings("https://chat.invalid/v1", "small")
    with pytest.raises(TilmachError, match="TILMACH_CHAT_SERVER"):
        allowed(stored)
    monkeypatch.setenv("TILMACH_CHAT_SERVER", stored.server)
    assert allowed(stored) == stored


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "give --train"),
        (["--chat-model=small"], "go together"),
        (["--chat-model=small", "--chat-server=127.0.0.1:1"], "is a URL"),
        (["--chat-model=small", "--chat-server=http://me:word@127.0.0.1:1"], "no password"),
        (["--pretrained=folder", "--pretrained-minutes=1"], "nothing to learn"),
    ],
)
def test_wrong_options_are_refused_with_their_cause(options, message, tmp_path):
    command = "train", "--source=en", "--target=de", f"--out={tmp_path / 'model'}"
    assert message in run(*command, *options, status=1)[1]


def test_in_a_vote_it_translates_what_the_memory_cannot_and_is_left_out_when_it_fails(
    server, model, toy_data, tmp_path
):
    known, foreign = toy_corpus.TEST[0], "بۈگۈن ھاۋا ناھايىتى سوغۇق بولدى."
    server.answer = lambda text: dict(toy_corpus.sentences()).get(text, "今天天气很冷。")
    options = "--from", model, "--chat-server", server.url, "--chat-model", "small"
    run(*train_arguments(toy_data / "train", tmp_path / "model", *options))
    with tilmach.load(tmp_path / "model") as translator:
        assert translator.translate(foreign) == "今天天气很冷。"
        server.answer = lambda _: "朋友购买茶叶。"
        assert translator.translate("دوست چاينى ئالدى.") == "朋友购买茶叶。"
        server.answer = lambda _: (503, {})
        [reply] = translator.translate_batch([known[0]])
        assert (reply.text, reply.missing_services) == (known[1], ["decoder-chat"])
    earlier_turns = [message["content"] for message in server.calls[-1][1]["messages"][1::2]]
    assert earlier_turns and set(earlier_turns) <= {target for _, target in toy_corpus.TRAIN}
