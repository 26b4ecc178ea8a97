"""Makes a memory, recordings and a wake word from Asterisk's telephone prompts and eSpeak NG."""

import argparse
import gzip
import io
import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import soundfile

from tilmach_recognizer.speech.audio import RATE, Recording, Samples

TRANSCRIPTS = "/usr/share/doc/asterisk-core-sounds-{0}/core-sounds-{0}.txt.gz"
SOUNDS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
WORD = "computer"
VOICES = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4")
WORDS, SENTENCES, HELD_OUT = 36, 60, 8
NOT_AS_SPOKEN = re.compile(r"[][()<>#*@/]|\d{3}")


def prompts(language: str) -> dict[str, str]:
    lines = gzip.decompress(Path(TRANSCRIPTS.format(language)).read_bytes()).decode().splitlines()
    named = (line.partition(":")[::2] for line in lines)
    return {name: text.strip() for name, text in named if not NOT_AS_SPOKEN.search(text)}


def decoded(data: bytes) -> Samples:
    return np.concatenate(list(Recording(io.BytesIO(data)).blocks()))


def synthesised(text: str, rng: random.Random) -> Samples:
    voice = (
        f"-ven-us+{rng.choice(VOICES)}",
        f"-s{rng.randint(130, 190)}",
        f"-p{rng.randint(30, 70)}",
    )
    return decoded(subprocess.check_output(["espeak-ng", *voice, "--stdout"], input=text.encode()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out, rng = parser.parse_args().out, random.Random(0)
    english, spanish = prompts("en"), prompts("es")
    files = {
        name: SOUNDS / f"{name}.wav" for name in english if english[name] and spanish.get(name)
    }
    names = [name for name, file in files.items() if file.exists() and len(english[name]) < 200]
    held_out = rng.sample([name for name in names if 6 < len(english[name].split()) < 16], HELD_OUT)
    kept = [name for name in names if english[name] not in map(english.get, held_out)]
    for folder in ("recordings", "wake-word", "other-speech"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    pairs = "".join(f"{english[name]}\t{spanish[name]}\n" for name in kept)
    (out / "memory.tsv").write_text(f"en\tes\n{pairs}", encoding="utf-8")
    for number, name in enumerate(kept):
        shutil.copy(files[name], out / "recordings" / f"{number}.wav")
        (out / "recordings" / f"{number}.txt").write_text(english[name], encoding="utf-8")
    for number in range(WORDS):
        soundfile.write(out / "wake-word" / f"{number}.wav", synthesised(WORD, rng), RATE)
    # In the wake word's voices too, or the detector could wake for anything that they say.
    for number, name in enumerate(rng.sample(kept, SENTENCES)):
        shutil.copy(files[name], out / "other-speech" / f"recorded-{number}.wav")
        sound = synthesised(english[name], rng)
        soundfile.write(out / "other-speech" / f"synthesised-{number}.wav", sound, RATE)

    sounds, pause = [decoded(files[name].read_bytes()) for name in held_out], np.zeros(2 * RATE)
    soundfile.write(out / "call.wav", np.concatenate([s for x in sounds for s in (x, pause)]), RATE)
    (out / "call.txt").write_text("".join(f"{english[n]}\n" for n in held_out), encoding="utf-8")
    heard = sounds[0], pause, synthesised(WORD, rng), sounds[1], pause, sounds[2], pause
    soundfile.write(out / "microphone.raw", np.concatenate(heard), RATE, "PCM_16", "LITTLE")


if __name__ == "__main__":
    main()
