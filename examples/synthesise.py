"""Makes the sample recordings with Piper. Run it as `python -m examples.synthesise`; it needs the `examples` extra."""

from functools import cache
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice, SynthesisConfig

from earmark.records import SAMPLE_RATE

# Both were trained on public-domain readings.
VOICES = ("ljspeech", "john")
SAMPLES = {
    "examples/recordings/lecture.opus": (
        "ljspeech",
        [
            "Good morning, and welcome to the third lecture on searching speech.",
            "In nineteen ninety five, a team in Cambridge showed how to find video mail by its soundtrack.",
            "A few years later, Doctor Kawahara taught a slide projector to ignore everything but commands.",
            "Kawahara's idea was to model the filler phrases that people use when they talk.",
            "Next week we turn to Holzapfel, and how to predict false alarms.",
        ],
    ),
    "examples/recordings/voicemail.opus": (
        "john",
        [
            "Hello Zoe, this is a message about the radio archive.",
            "The B B C and NASA have both sent their tapes.",
            "The budget was forty three thousand dollars, before covid nineteen.",
            "Please ask Mister Fitzgerald about the roaming charges.",
        ],
    ),
    "tests/data/commands.opus": (
        "ljspeech",
        [
            "Operator, two slides back.",
            "As you can see on the next slide, sales fell.",
            "Operator, next time.",
            "Operator, two slides.",
            "Can I get a large dark roast coffee with a bit of soy milk?",
            "Um, I want a, a small, small espresso with, um, cream please.",
            "Give me a small, sorry, large cappuccino.",
            "I want an espresso with no sugar.",
            "I don't want a coffee.",
            "Set a timer for ninety minutes.",
            "Play yellow submarine.",
        ],
    ),
    "tests/data/no-no-no.opus": ("john", ["No no no, that is not it."]),
    # For the tests: words whose spelling is not their sound, and two phrases of the lecture in the other voice.
    "tests/data/homophones.opus": (
        "john",
        [
            "[[ʃəvˈɑːn]] wrote to Catherine late at night.",  # Siobhan, which Piper would say with an r
            "Projector.",
            "He taught a slide projector to ignore everything but commands.",
        ],
    ),
}


@cache
def load_voice(name: str) -> PiperVoice:
    region, quality = ("en_GB", "high") if name == "cori" else ("en_US", "medium")
    path = f"en/{region}/{name}/{quality}/{region}-{name}-{quality}.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json"))
    return PiperVoice.load(model, config)


def speak(text: str, voice: str) -> np.ndarray:
    """At 16 kHz. Piper's randomness is turned off."""
    chunks = list(load_voice(voice).synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0)))
    frame = as_frame(np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate)
    resampler = av.AudioResampler(rate=SAMPLE_RATE)
    return np.concatenate([part.to_ndarray()[0] for part in resampler.resample(frame) + resampler.resample(None)])


def as_frame(samples: np.ndarray, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.sample_rate = rate
    return frame


def main() -> None:
    for name, (voice, sentences) in SAMPLES.items():
        samples = np.concatenate([np.pad(speak(sentence, voice), SAMPLE_RATE // 4) for sentence in sentences])
        with av.open(Path(__file__).parent.parent / name, "w") as container:
            stream = container.add_stream("libopus", SAMPLE_RATE, layout="mono", bit_rate=24_000)
            container.mux(stream.encode(as_frame(0.7 * samples, SAMPLE_RATE)) + stream.encode(None))


if __name__ == "__main__":
    main()
