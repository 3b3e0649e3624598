"""Synthetic commands for tests, and grammars to hear them with."""

from functools import cache
from itertools import pairwise

import numpy as np
import yaml

from tests.sounds import cut, hiss, join
from training.corpus import ROOT, read_audio

COFFEE, SLIDES = (ROOT / "examples" / f"{name}.yaml" for name in ("coffee", "slides"))
# The sentences of `commands.opus`, as `examples/synthesise.py` lists them.
_NAMES = ("back", "talk", "near miss", "half", "order", "hesitant", "corrected", "no sugar", "don't", "ninety", "play")
_EDGES = (0, 2.79, 6.43, 8.4, 10.84, 14.7, 20.28, 24.35, 27.03, 28.87, 31.63, 33.62)
_SPANS = dict(zip(_NAMES, pairwise(_EDGES), strict=True))


@cache
def _recording():
    return read_audio(ROOT / "tests" / "data" / "commands.opus")


def said(name):
    """With a quarter of a second of silence at each end."""
    return cut(_recording(), *_SPANS[name])


def in_a_room(*parts):
    """Sounds, and pauses in seconds, over a faint hiss."""
    sound = join(*(part if isinstance(part, np.ndarray) else np.zeros(round(part * 16_000)) for part in parts))
    return (sound + hiss(len(sound) / 16_000, 3e-4)).astype(np.float32)


def as_pcm(samples):
    return np.rint(samples * 32767).astype("<i2").tobytes()


def write_grammar(folder, *sentences, **more):
    """Each sentence is an intent of its own, named by its number."""
    intents = {f"intent{n}": {"data": [{"sentences": [sentence]}]} for n, sentence in enumerate(sentences)}
    (path := folder / "grammar.yaml").write_text(yaml.safe_dump({"language": "en", "intents": intents} | more))
    return path
