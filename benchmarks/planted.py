"""Synthetic commands and near misses, planted at known times. Each set is made once into the work folder.

A set has two parts with different draws: `tuning`, on which the settings were chosen, and `test`.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.hit_times import trim
from earmark.query.numbers import cardinal
from earmark.records import FRAME_SAMPLES, SAMPLE_RATE
from examples.synthesise import speak
from training import corpus, degrade

LEVEL = 0.03
VOICES = ("ljspeech", "john", "ljspeech", "john", "cori")
PLACES = (Path(__file__).parent / "places.txt").read_text().splitlines()
HALF_PHRASES = (
    "Operator.", "Operator, next.", "Operator, two slides.", "Operator, go to slide.", "Next slide.",
    "Two slides back.", "Operator, go back.", "Operator, previous.", "Go to slide seven.", "Operator, three back.",
    "Operator, slide.", "Operator, show the last.",
)  # fmt: skip
NEAR_MISSES = (
    "Operator, next time.", "Operator, two steps back.", "Operation next slide.", "Operator, last night.",
    "The operator showed the next slide.", "Operator, first aid.", "Operator, do not go to the next slide.",
    "Generator, next slide.", "Operator, previous speaker.", "Operator, three miles ahead.", "Operator, next flight.",
    "As you can see on the next slide.", "Operator, five slides later.", "Operator, go to page nine.",
    "An operator makes the first slice.", "Moderator, two slides back.", "Operator, this slide.",
    "Operator, final score.",
)  # fmt: skip
IN_GRAMMAR = ("{}.", "In {}.", "At {} airport.", "{} airport.", "Downtown {}.")
OUT_OF_GRAMMAR = (
    "Um, {}, please.", "I would like to pick it up in {}.", "Uh, in, in {}.", "{}, I think.", "Well, it's {}.",
    "I need a car in {}.", "Let me see, uh, {}.", "At the, um, {} airport.", "Can you do {}?", "{}, {}.",
    "I'm going to {}, thank you.", "Yeah, okay, {} would be good.",
)  # fmt: skip
OUT_OF_TASK = (
    "I don't know yet.", "Can I speak to an agent?", "How much does it cost?", "Hold on a second.", "Hello?",
    "What was that?", "Next Tuesday morning.", "A small car, please.", "At the airport.", "Start over.", "Downtown.",
    "Thank you, goodbye.", "Um, let me think.", "Yes.", "No, that's wrong.", "Is insurance included?", "Help.",
    "I want to cancel my booking.", "My wife is driving.", "In a minute.", "At the hotel.", "Whatever is cheapest.",
)  # fmt: skip
UNLISTED = (
    "Toronto", "London", "Vancouver", "Montreal", "Paris", "Calgary", "Tokyo", "Mexico City", "Dublin", "Sydney",
    "Winnipeg", "Berlin", "Madrid", "Ottawa", "Lisbon", "Glasgow", "Havana", "Cape Town", "Vienna", "Halifax",
)  # fmt: skip


class Planted(NamedTuple):
    text: str
    kind: str
    meaning: dict[str, Any] | None
    """The intent and the slots, or None if nothing should be accepted."""
    start: float = 0
    end: float = 0


def slide_lines(random: Generator, scale: float) -> Iterator[Planted]:
    for _ in range(round(300 * scale)):
        count, number = int(random.integers(2, 11)), int(random.integers(1, 100))
        few, many = cardinal(count)[0], cardinal(number)[0]
        text, intent, slots = [
            ("next slide", "forward", {"count": 1}),
            ("next slide please", "forward", {"count": 1}),
            ("previous slide", "back", {"count": 1}),
            (f"{few} slides back", "back", {"count": count}),
            (f"go back {few} slides", "back", {"count": count}),
            (f"{few} slides forward", "forward", {"count": count}),
            (f"go to slide {many}", "goTo", {"number": number}),
            ("first slide", "first", {}),
            ("show the last slide", "last", {}),
        ][random.integers(9)]
        yield Planted(f"Operator, {text}.", "command", {"intent": intent, "slots": slots})
    for kind, texts in (("half phrase", HALF_PHRASES), ("near miss", NEAR_MISSES)):
        yield from (Planted(text, kind, None) for text in texts for _ in range(2))


def place_lines(random: Generator, scale: float) -> Iterator[Planted]:
    for kind, forms, count in (("in grammar", IN_GRAMMAR, len(PLACES)), ("out of grammar", OUT_OF_GRAMMAR, 144)):
        for number, place in enumerate(random.permutation(PLACES)[: round(count * scale)].tolist()):
            meaning = {"intent": "pickUp", "slots": {"place": place}}
            yield Planted(forms[number % len(forms)].replace("{}", place), kind, meaning)
    unlisted = [IN_GRAMMAR[random.integers(len(IN_GRAMMAR))].format(place) for place in UNLISTED * 2]
    for text in random.permutation([*OUT_OF_TASK * 4, *unlisted])[: round(128 * scale**0.5)].tolist():
        yield Planted(text, "out of task", None)


def places_grammar() -> Path:
    """The paper's task: where a car is to be picked up."""
    sentences = ["[in|at] [downtown] {place}", "[in|at] [the] {place} airport"]
    grammar = {"intents": {"pickUp": {"data": [{"sentences": sentences}]}}, "lists": {"place": {"values": PLACES}}}
    (path := corpus.WORK / "places.yaml").write_text(json.dumps(grammar))
    return path


def levelled(speech: np.ndarray) -> np.ndarray:
    """At `LEVEL`, measured over the frames within 20 dB of the loudest, so that pauses do not count."""
    power = np.square(speech[: len(speech) // FRAME_SAMPLES * FRAME_SAMPLES]).reshape(-1, FRAME_SAMPLES).mean(axis=1)
    return speech * np.float32(LEVEL / np.sqrt(power[power >= power.max() / 100].mean()))


def _talk(random: Generator, part: str) -> Iterator[np.ndarray]:
    """Real sentences of `voices`, each between two pauses of up to 0.8 s."""
    for path in corpus.recordings("voices")[part == "test" :: 2]:
        samples = corpus.read_audio(path)
        for clip in (clip for clip in corpus.clips("voices") if clip.file == path.name and clip.end - clip.start < 4.3):
            sentence = levelled(trim(samples[round(clip.start * SAMPLE_RATE) : round(clip.end * SAMPLE_RATE)]))
            yield np.pad(sentence, random.integers(SAMPLE_RATE // 10, SAMPLE_RATE * 8 // 10, 2))


def planted(name: str, part: str) -> tuple[Path, list[Planted]]:
    """`slides` lie between real sentences, and `places` between pauses. Each voice is played at several speeds."""
    audio = corpus.WORK / "planted" / f"{name}-{part}.flac"
    if not (listing := audio.with_suffix(".json")).exists():
        random = np.random.default_rng([len(name), part == "test", name == "slides"])
        make: Callable[[Generator, float], Iterator[Planted]] = slide_lines if name == "slides" else place_lines
        lines = list(make(random, 0.5 if part == "test" else 0.3))
        say, talk, parts, rows, length = cache(speak), _talk(random, part), [], [], 0
        for number in random.permutation(len(lines)).tolist():
            before = next(talk) if name == "slides" else np.zeros(SAMPLE_RATE * 3 // 2)
            said = trim(say(lines[number].text, VOICES[number % len(VOICES)]))
            said = levelled(np.fft.irfft(np.fft.rfft(said), 2 * round(len(said) * random.uniform(0.44, 0.56))))
            start, length = length + len(before), length + len(before) + len(said)
            rows.append(lines[number]._replace(start=start / SAMPLE_RATE, end=length / SAMPLE_RATE))
            parts += [before, said]
        samples = np.concatenate([*parts, np.zeros(2 * SAMPLE_RATE)])
        hiss = degrade.noise(len(samples), random)
        corpus.write_audio(audio, samples + hiss * (LEVEL / hiss.std() * 10 ** (-30 / 20)))
        listing.write_text(json.dumps(rows))
    return audio, [Planted(*row) for row in json.loads(listing.read_text())]
