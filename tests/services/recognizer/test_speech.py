"""Recordings and dictation, with wav2vec 2.0 and real speech."""

import io
import json

import numpy as np
import pytest
import soxr
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import save_file

from support.sounds import prompt, quiet, raw_parts, sound_file, wake_word, whistle
from tilmach_common.errors import InvalidInputError, UnsupportedError
from tilmach_common.media import WAKE_WORD
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.neural.training import Run
from tilmach_common.text.languages import get_language
from tilmach_recognizer.recognizer import Recognizer
from tilmach_recognizer.search import greedy_text
from tilmach_recognizer.speech.audio import RATE
from tilmach_recognizer.speech.learning.recordings import Utterance, read_utterances
from tilmach_recognizer.speech.learning.training import SpeechTraining
from tilmach_recognizer.speech.learning.wake_word import read_other_speech, read_wake_words
from tilmach_recognizer.speech.pieces import LONGEST_PIECE, pieces
from tilmach_recognizer.speech.spelling import Speller, as_written, usual_capitals
from tilmach_recognizer.speech.transcriber import Transcriber
from tilmach_recognizer.speech.wake_word import STEP, Detector, Listener

KICKED = "You have been kicked from this conference"
ALONE = "You are currently the only person in this conference"


def cues(recognizer, data, terms=()):
    return [r.cue for r in recognizer.recognize(io.BytesIO(data), terms) if r.HasField("cue")]


def said(recognizer, data, terms=()):
    return [cue.text for cue in cues(recognizer, data, terms)]


def test_a_long_recording_becomes_subtitles_at_the_right_times(hearing):
    kicked, alone = prompt("conf-kicked"), prompt("conf-onlyperson")
    first, second = cues(hearing, sound_file(quiet(15), kicked, quiet(60), alone))
    assert (first.text, second.text) == (KICKED, ALONE)
    starts = 15_000, 75_000 + len(kicked) // 16
    for cue, start, sound in zip((first, second), starts, (kicked, alone), strict=True):
        assert cue.start_milliseconds == pytest.approx(start, abs=300)
        assert cue.end_milliseconds == pytest.approx(start + len(sound) // 16, abs=400)


def test_speech_without_a_pause_is_split_into_subtitles_that_can_be_read(hearing):
    found = cues(hearing, sound_file(prompt("basic-pbx-ivr-main")[: 18 * RATE]))
    assert len(found) > 2
    assert max(len(cue.text) for cue in found) <= 100
    times = [time for cue in found for time in (cue.start_milliseconds, cue.end_milliseconds)]
    assert times == sorted(times)


@pytest.mark.parametrize(("kind", "rate"), [("FLAC", 44_100), ("OGG", 22_050), ("MP3", 48_000)])
def test_other_formats_rates_and_channels_say_the_same(hearing, kind, rate):
    sound = soxr.resample(prompt("conf-onlyperson"), RATE, rate)
    assert said(hearing, sound_file(np.stack((sound, 0 * sound), 1), kind=kind, rate=rate)) == [
        ALONE
    ]


def test_channels_in_opposite_phase_are_heard(hearing):
    sound = prompt("conf-onlyperson")
    assert said(hearing, sound_file(np.stack((sound, -sound), 1))) == [ALONE]


@pytest.mark.parametrize("kind", ["OGG", "MP3"])
def test_joined_files_are_not_cut_short_in_silence(hearing, kind):
    with pytest.raises(InvalidInputError, match="only its first 13 seconds"):
        said(
            hearing, sound_file(300 * quiet(13), kind=kind) + sound_file(200 * quiet(14), kind=kind)
        )


def test_the_memory_mends_what_the_network_mishears(hearing):
    sound, transcriber = prompt("check-number-dial-again"), hearing._transcriber
    assert "dial" not in greedy_text(transcriber.model.scores(sound), transcriber.alphabet)
    assert said(hearing, sound_file(sound)) == ["Please check the number and dial again"]


def test_a_glossarys_term_is_heard_and_written_as_the_glossary_has_it(hearing):
    data = sound_file(prompt("vm-tomakecall"), quiet(1), prompt("phonetic/q_p"))
    assert "Quebec" not in " ".join(said(hearing, data))
    heard = " ".join(said(hearing, data, ["Quebec", "Outgoing Call", "zebra"]))
    assert "Quebec" in heard
    assert "Outgoing Call" in heard


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sound_file(np.zeros(600 * RATE)), "it is silent"),
        (lambda: sound_file(200 * quiet(5)), "it is silent"),
        (lambda: sound_file(quiet(0)), "it is silent"),
        (lambda: sound_file(quiet(1), whistle(800, 800, 1), quiet(1)), "no speech was heard"),
        (lambda: sound_file(quiet(1))[:30], "damaged"),
        (lambda: sound_file(quiet(1), rate=100), "sample rate is 100 Hz"),
    ],
)
def test_a_recording_without_speech_is_refused_with_its_cause(hearing, make, message):
    with pytest.raises(InvalidInputError, match=message):
        said(hearing, make())


def test_a_model_without_the_parts_says_how_to_add_them(small_model):
    with pytest.raises(UnsupportedError, match="--speech"):
        said(Recognizer(small_model), sound_file(quiet(1)))
    with pytest.raises(UnsupportedError, match="--wake-word"):
        Recognizer(small_model).microphone(RATE)


@settings(max_examples=20)
@given(st.integers(0, 50 * RATE), st.integers(5_000, 400_000))
def test_pieces_are_bounded_and_lose_nothing(length, block):
    sound = np.random.default_rng(length).standard_normal(length).astype(np.float32)
    found = list(pieces(np.array_split(sound, 1 + length // block)))
    assert all(np.array_equal(piece, sound[start : start + len(piece)]) for piece, start in found)
    assert sum(len(piece) for piece, _ in found) == length
    assert max(len(piece) for piece, _ in found) <= LONGEST_PIECE


def test_a_piece_ends_in_a_pause():
    (first, _), _ = pieces([np.concatenate((300 * quiet(9), quiet(0.5), 300 * quiet(9)))])
    assert 9 * RATE < len(first) < 9.5 * RATE


def dictated(recognizer, parts, rate=RATE):
    microphone = recognizer.microphone(rate)
    replies = [*map(microphone.hear, parts), microphone.close()]
    return [cue.text for reply in replies for cue in reply.cues], [r.awake for r in replies]


def test_only_what_follows_the_wake_word_is_written(hearing):
    kicked, alone, word = prompt("conf-kicked"), prompt("conf-onlyperson"), wake_word(99)
    sounds = (
        kicked,
        quiet(1),
        word,
        quiet(0.4),
        alone,
        quiet(2),
        kicked,
        quiet(1),
        word,
        quiet(0.4),
        kicked,
    )
    texts, awake = dictated(hearing, raw_parts(*sounds, size=3_201))
    assert texts == [ALONE, KICKED]  # the last is ended by closing the stream
    assert np.count_nonzero(np.diff(awake)) == 4


def test_it_goes_back_to_sleep_if_nothing_is_said(hearing):
    sounds = quiet(1), wake_word(99), quiet(6), prompt("conf-onlyperson")
    texts, awake = dictated(hearing, raw_parts(*sounds))
    assert (texts, any(awake), awake[-2]) == ([], True, False)


def test_a_message_of_too_much_sound_is_refused(hearing):
    with pytest.raises(InvalidInputError, match="at most 10 seconds"):
        hearing.microphone(8_000).hear(bytes(160_002))


@settings(max_examples=10)
@given(st.integers(1, 60))
def test_the_detector_hears_the_same_however_the_stream_is_cut(hearing_model, count):
    detector = Detector.load(hearing_model / WAKE_WORD)
    sound = np.concatenate((quiet(1), wake_word(50), quiet(2), whistle(2400, 600), quiet(1)))
    listener = Listener(detector)
    [heard] = [place for part in np.array_split(sound, count) for place in listener.hear(part)]
    assert [heard] == Listener(detector).hear(sound)
    assert heard == pytest.approx(1.5 * RATE, abs=8 * STEP)


def test_text_is_spelt_as_it_is_spoken_and_gets_its_capitals_back():
    english = get_language("en")
    speller = Speller(english, Vocabulary(" 'abcdefghijklmnopqrstuvwxyz"))
    assert speller.phrases("Don’t press 21, see v1.5 — Café OK!") == [
        "don't press twenty one see v",
        "ok",
    ]
    capitals = usual_capitals(["We use Linux. Use it", "I use Linux and I like it"], english)
    assert capitals == {"i": "I", "linux": "Linux"}
    spellings = capitals | {"new york": "New York", "new": "NEW"}
    assert as_written(["i", "see", "new", "york"], spellings, 2) == ["I", "see", "New York"]


def test_text_that_was_copied_from_a_pdf_file_is_spelt_in_plain_letters():
    speller = Speller(get_language("ug"), Vocabulary(" قەلم"))
    assert speller.phrases("\ufed7\ufeea\ufedf\ufeea\ufee1") == ["قەلەم"]


def tiny_network(folder, vocabulary, **options):
    """With random weights. A `vocabulary` by language makes it one of MMS's kind."""
    size = len(next(iter(vocabulary.values()))) if options else len(vocabulary)
    config = transformers.Wav2Vec2Config(
        vocab_size=size,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=(32, 32),
        conv_kernel=(40, 16),
        conv_stride=(20, 16),
        num_conv_pos_embeddings=8,
        num_conv_pos_embedding_groups=2,
        **options,
    )
    torch.manual_seed(0)
    network = transformers.Wav2Vec2ForCTC(config)
    network.save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    if options:
        (folder / "tokenizer_config.json").write_text('{"target_lang": "eng"}')
    return network


def test_mms_gets_the_adapter_of_the_language_and_its_script(tmp_path):
    def numbered(letters):
        return {
            token: row for row, token in enumerate(["<pad>", "<s>", "</s>", "<unk>", "|", *letters])
        }

    vocabulary = {
        "eng": numbered("an"),
        "uig-script_cyrillic": numbered("ан"),
        "uig-script_arabic": numbered("انگ"),
    }
    network = tiny_network(tmp_path, vocabulary, adapter_attn_dim=4, do_stable_layer_norm=True)
    adapter = {name: each.detach().clone() for name, each in network._get_adapters().items()}
    adapter |= {"lm_head.weight": torch.zeros(8, 32), "lm_head.bias": torch.eye(8)[6] * 9}
    save_file(adapter, tmp_path / "adapter.uig-script_arabic.safetensors")
    SpeechTraining(str(tmp_path), get_language("ug"), ["نان"], []).write(tmp_path / "out", None)
    transcriber = Transcriber(tmp_path / "out", get_language("ug"))
    assert greedy_text(transcriber.model.scores(quiet(1)), transcriber.alphabet) == "ن"
    with pytest.raises(InvalidInputError, match="no adapter for mn"):
        SpeechTraining(str(tmp_path), get_language("mn"), ["ном"], [])


def test_fine_tuning_teaches_a_network_letters_that_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr("tilmach_recognizer.speech.learning.fine_tuning._LAYERS_RATE", 1e-2)
    tiny_network(tmp_path, {"<pad>": 0, "|": 1, "A": 2})
    mongolian, notes = get_language("mn"), {"н": 400, "о": 1_200, "м": 2_900}
    with pytest.raises(InvalidInputError, match=r"cannot spell mn: it lacks н о м.*--recordings"):
        SpeechTraining(str(tmp_path), mongolian, ["ном"], [])

    def sung(word):
        return np.concatenate([whistle(notes[letter], notes[letter], 0.1) for letter in word])

    words = ["ном", "мон", "он", "ом", "но", "мо", "нм", "омн"] * 3
    training = SpeechTraining(
        str(tmp_path), mongolian, ["ном"], [Utterance(sung(w), w) for w in words]
    )
    outcome = training.write(tmp_path / "out", Run(10**6, 25, tmp_path / "checkpoint"))
    transcriber = Transcriber(tmp_path / "out", mongolian)
    assert outcome.is_fine_tuned
    assert greedy_text(transcriber.model.scores(sung("омн")), transcriber.alphabet) == "омн"


def test_a_bad_folder_of_recordings_is_refused_with_the_files_name(tmp_path):
    with pytest.raises(InvalidInputError, match=r"has 0 recordings .* at least 10"):
        read_wake_words(tmp_path)
    for number in range(10):
        (tmp_path / f"{number}.wav").write_bytes(sound_file(quiet(1), wake_word(number), quiet(1)))
        (tmp_path / f"{number}.TXT").write_bytes("Сайн\r\nуу\r\n".encode("utf-16"))
    assert {len(word) for word in read_wake_words(tmp_path)} == {RATE // 2}
    assert {each.text for each in read_utterances(tmp_path)} == {"Сайн уу"}
    with pytest.raises(InvalidInputError, match="0 seconds of speech besides the wake word"):
        read_other_speech(tmp_path, leaving=tmp_path)
    (tmp_path / "x.wav").write_bytes(sound_file(whistle(500, 900, 4)))
    with pytest.raises(InvalidInputError, match=r"x\.wav has 4.00 seconds of sound"):
        read_wake_words(tmp_path)
    with pytest.raises(InvalidInputError, match=r"x\.wav has no transcript"):
        read_utterances(tmp_path)
    (tmp_path / "x.wav").write_bytes(sound_file(np.zeros(RATE)))
    with pytest.raises(InvalidInputError, match=r"x\.wav: it is silent"):
        read_wake_words(tmp_path)
