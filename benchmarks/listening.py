"""Measures `listen`: `python -m benchmarks.listening [PART...]`, by default all that its last lines name.

Settings were chosen on the first five files of `orders`, the first 60 takes of each wake phrase, the `tuning` parts of
the planted sets, `calls` and `learners`. The rest is the test part.
"""

import json
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import numpy as np

import earmark
from benchmarks.harness import print_table, score
from benchmarks.noisy import in_kitchen
from benchmarks.planted import Planted, places_grammar, planted
from benchmarks.remembered import RememberingEar
from earmark.live import verification
from earmark.live.candidate import Candidate
from earmark.query.fillers import Fillers
from earmark.records import FRAME_SAMPLES, SAMPLE_RATE, Event
from training import corpus, degrade
from training.fit_alone import FITTED_TAKES

COFFEE, SLIDES = (corpus.ROOT / "examples" / f"{name}.yaml" for name in ("coffee", "slides"))
TEST_ORDERS = slice(5, None)
DECIBELS = (6, 15, 24)
# The phone loop accepts a sentence whose phones cost no more than this each, beyond the loop's own best path.
LOOP_COST = 1.6


def remembering(*words: str, **options: object) -> earmark.Listener:
    listener = earmark.Listener(words, **options)
    listener._ear = RememberingEar(listener._ear)
    return listener.fork()


@cache
def wake_phrases() -> list[str]:
    return sorted({clip.text for clip in corpus.clips("wake")})


def right_clips(name: str, paths: list[Path], events: Iterable[Event], first_take: int = 0) -> str:
    """By the independent scorer, which counts the clips of all files: those of the others are taken off."""
    clips = [[clip for clip in corpus.clips(name) if clip.file == path.name][first_take:] for path in paths]
    starts = {some[0].file: some[0].start - 0.5 for some in clips}
    rows = (asdict(event) | {"file": event.file.name} for event in events if event.start >= starts[event.file.name])
    report = score(corpus.DATA / "speech" / name, "".join(f"{json.dumps(row)}\n" for row in rows), "commands")
    right, total = round(report["accuracy"] * report["commands"]), sum(map(len, clips))
    return f"{right / total:.1%} ({right} of {total}); {report['false_accepts']} outside clips"


def orders() -> None:
    listener = remembering(grammar=COFFEE)

    def row(decibels: int | None, files: slice) -> list[object]:
        paths = in_kitchen("orders", decibels, files)
        events = [event for path in paths for event in listener.listen(path)]
        part, waits = "test" if files == TEST_ORDERS else "tuning", [event.emitted - event.end for event in events]
        return [part, decibels or "none", right_clips("orders", paths, events), float(np.median(waits))]

    cases = [(None, slice(5)), *((decibels, TEST_ORDERS) for decibels in (None, *DECIBELS))]
    print_table(["part", "kitchen noise, dB", "orders right", "median wait, s"], (row(*case) for case in cases))


def wake() -> None:
    listener = remembering(*wake_phrases())

    def row(decibels: int | None) -> list[object]:
        paths = in_kitchen("wake", decibels)
        events = [event for path in paths for event in listener.fork([path.stem.replace("-", " ")]).listen(path)]
        return [decibels or "none", *(right_clips("wake", paths, events, first) for first in (FITTED_TAKES, 0))]

    print_table(["kitchen noise, dB", "test takes that fire once", "all takes"], map(row, (None, 10)))


def own_takes(path: Path) -> tuple[earmark.Listener, list[corpus.Clip]]:
    """A listener for every fourth word of an `arabic` speaker, from its first take, and the speaker's other clips."""
    clips, samples = [clip for clip in corpus.clips("arabic") if clip.file == path.name], corpus.read_audio(path)
    takes = [next(clip for clip in clips if clip.text == word) for word in sorted({clip.text for clip in clips})[::4]]
    files = {take.text: corpus.WORK / "takes" / f"{path.stem}-{take.text}.flac" for take in takes}
    for take in takes:
        corpus.write_audio(files[take.text], samples[round(take.start * SAMPLE_RATE) : round(take.end * SAMPLE_RATE)])
    return remembering(examples=files, explain=True), [clip for clip in clips if clip not in takes]


def examples() -> None:
    """The threshold was chosen on the first three speakers."""
    found = wanted = others = false = in_talk = 0
    for number, path in enumerate(corpus.recordings("arabic")[3:6]):
        listener, clips = own_takes(path)
        events = [event for event in listener.listen(path) if event.accepted]
        for clip in clips:
            intents = [event.intent for event in events if clip.start <= (event.start + event.end) / 2 < clip.end]
            wanted, others = wanted + (clip.text in listener.phrases), others + (clip.text not in listener.phrases)
            found, false = found + (clip.text in intents), false + sum(intent != clip.text for intent in intents)
        in_talk += sum(event.accepted for event in listener.listen(corpus.recordings("voices")[number]))
    minutes = sum(len(corpus.read_audio(path)) for path in corpus.recordings("voices")[:3]) / SAMPLE_RATE / 60
    print(
        f"{found} of {wanted} found; {false} false among those and {others} other words; {in_talk} in {minutes:.0f} min"
    )


def talk(name: str) -> None:
    """Both example grammars and the wake phrases, on speech with none of them. Totals are printed as they grow."""
    listeners = [remembering(*wake_phrases(), grammar=COFFEE), remembering(grammar=SLIDES)]
    false, seconds = Counter(), 0.0
    for number, path in enumerate(corpus.recordings(name), 1):
        clips = [clip for clip in corpus.clips(name) if clip.file == path.name]
        for event in (event for listener in listeners for event in listener.listen(path)):
            near = " ".join(clip.text for clip in clips if clip.start < event.end and event.start < clip.end)
            if event.intent not in wake_phrases() or event.intent not in near:
                false[event.intent] += 1
                print(f"  {path.name} {event.start} {event.text!r} {event.score}: {near}")
        seconds += clips[-1].end
        print(f"{name}, {number} files, {seconds / 3600:.2f} hours: {dict(false) or 'no false events'}", flush=True)


def outcomes(lines: list[Planted], events: list[Event]) -> Iterator[tuple[Planted, list[Event], bool]]:
    for line in lines:
        own = [event for event in events if line.start - 0.3 < (event.start + event.end) / 2 < line.end + 0.3]
        meant = [{"intent": event.intent, "slots": event.slots} for event in own]
        yield line, own, meant == [line.meaning] * bool(line.meaning)


def shares_right(judged: list[tuple[Planted, list[Event], bool]], kinds: Iterable[str]) -> list[str]:
    by_kind = ([right for line, _, right in judged if line.kind == kind] for kind in kinds)
    return [f"{np.mean(some):.1%} ({sum(some)} of {len(some)})" for some in by_kind]


def slides() -> None:
    """With a plain ear, fed as a microphone would, so that the compute time and the cost are real."""
    audio, lines = planted("slides", "test")
    listener, samples, events, compute = earmark.Listener(grammar=SLIDES), corpus.read_audio(audio), [], {}
    listener.warm_up()
    for start in range(0, len(samples), FRAME_SAMPLES):
        began = time.process_time()
        for event in listener.feed(samples[start : start + FRAME_SAMPLES]):
            events.append(event)
            compute[event.start] = time.process_time() - began
    judged = list(outcomes(lines, events))
    kinds, stray = ("command", "half phrase", "near miss"), len(events) - sum(len(own) for _, own, _ in judged)
    print_table([*kinds, "events in the talk"], [[*shares_right(judged, kinds), stray]])
    print(*(f"  {line.text} {[event.text for event in own]}" for line, own, right in judged if not right), sep="\n")
    timed = [(own[0], line) for line, own, right in judged if right and own]
    delays = {
        "the event's end": [event.emitted - event.end + compute[event.start] for event, _ in timed],
        "the planted end": [event.emitted - line.end + compute[event.start] for event, line in timed],
    }
    rows = ([name, *np.percentile(some, [50, 90]).tolist()] for name, some in delays.items())
    print_table(["delay with compute, from", "median, s", "90th percentile, s"], rows)


def against_phone_loop(candidate: Candidate) -> Iterator[verification.Finding]:
    search, words = candidate.search, candidate.key_words
    cost = sum((search.costs(said.word).phones - search.spans.doubts.phones)[said.span] for said in words)
    phones = sum(len(search.grammar.query(said.word).sounds[0]) for said in words)
    yield verification.Finding(LOOP_COST * phones - cost, "the phone loop fits better")


def places() -> None:
    """The paper's table. The ways without filler phrases have none in detection either."""
    (audio, lines), kinds = planted("places", "test"), ("in grammar", "out of grammar", "out of task")
    default = remembering(grammar=places_grammar())
    ways = {
        "none": (),
        "a phone loop": (against_phone_loop,),
        "phones": (verification.against_competitors,),
        "filler phrases": (verification.against_fillers,),
        "both (the default)": verification.CHECKS,
    }

    def row(name: str) -> list[str]:
        listener = default.fork()
        listener._checks = ways[name]
        if verification.against_fillers not in ways[name]:
            listener._fillers = Fillers(())
        return [name, *shares_right(list(outcomes(lines, list(listener.listen(audio)))), kinds)]

    print_table(["verification", *kinds], map(row, reversed(ways)))


def cost() -> None:
    random = np.random.default_rng(0)
    listener = earmark.Listener(wake_phrases(), grammar=COFFEE)
    listener.warm_up()
    room = (degrade.noise(60 * SAMPLE_RATE, random) / 1000).astype(np.float32)
    speech = np.concatenate([corpus.read_audio(path, 60) for path in corpus.recordings("books")[::40]])

    def row(name: str, samples: np.ndarray, times: int) -> list[object]:
        began = time.process_time()
        for _ in range(times):
            for start in range(0, len(samples), FRAME_SAMPLES // 2):
                listener.feed(samples[start : start + FRAME_SAMPLES // 2])
        seconds, peak = times * len(samples) / SAMPLE_RATE, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return [name, round(seconds), f"{(time.process_time() - began) / seconds:.1%}", round(peak * 1024 / 1e6)]

    cases = (("constant talk", speech, 1), ("a quiet room", room, 10), ("a quiet room, longer", room, 120))
    print_table(["sound", "seconds", "share of a core", "peak MB so far"], (row(*case) for case in cases))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (orders, wake, examples, slides, places, cost)}
    parts |= {name: partial(talk, name) for name in ("voices", "books", "learners")}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
