"""Fits `weights/calibration-alone.npz`: whether a short utterance between two pauses is a given phrase.

The right pairs are the short utterances of `calls` and `learners` with their own words, and the first half of each
phrase's takes in `wake`, clean and in noise. The wrong pairs are the same utterances with other phrases. Only every
second recording of `learners` is used. Run `benchmarks.accuracy` first, for the indexes.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.noisy import in_kitchen
from benchmarks.remembered import RememberingEar
from earmark.indexing.ear import load_ear
from earmark.indexing.options import IndexOptions
from earmark.live.alone import frames_of, short_utterances, weigh_alone
from earmark.live.hearing import Hearing
from earmark.live.scene import Scene
from earmark.live.wake import TYPED_THRESHOLD
from earmark.media.pcm import read_blocks
from earmark.query.graph import compile_term
from earmark.query.terms import parse_term
from earmark.records import FRAME_SAMPLES, FRAME_SECONDS, WEIGHTS
from earmark.spelling import spell_pieces
from earmark.store.catalogue import Catalogue
from training import corpus
from training.network import Trial, fit_network, save_network

FITTED_TAKES = 60
PHRASE_LETTERS = range(5, 16)
RIVALS = 12
HIDDEN_UNITS = 6
# The score is shifted so that `listen`'s threshold gives this many false alarms an hour for a phrase here.
FALSE_AN_HOUR = 0.1

Labelled = tuple[Scene, np.ndarray, list[str]]
"""A scene, its short utterances, and what was said in each."""


def recordings(index: str, name: str, step: int) -> Iterator[Labelled]:
    snapshot = Catalogue(corpus.WORK / f"index-{index}").snapshot(lambda _: True)
    files, said = {file.recording: file.entry.file.name for file in snapshot.files}, defaultdict(list)
    wanted = {path.name for path in corpus.recordings(name)[::step]}
    for clip in corpus.clips(name):
        said[clip.file].append(clip)
    for segment in snapshot.segments:
        for extent in (extent for extent in segment.extents if files[extent.recording] in wanted):
            scene = Scene(segment.run(extent), spell_pieces(snapshot.pieces), 0)
            first, end = scene.origin * FRAME_SECONDS, scene.now * FRAME_SECONDS
            clips = [clip for clip in said[files[extent.recording]] if clip.end > first and clip.start < end]
            truth, places = " ".join(clip.text for clip in clips).split(), np.full(len(scene.words) + 1, -1)
            for block in Levenshtein.opcodes(scene.words, truth):
                if block.tag == "equal":
                    places[block.src_start : block.src_end + 1] = range(block.dest_start, block.dest_end + 1)
            utterances = short_utterances(scene)
            yield scene, utterances, [" ".join(truth[a:b]) if min(a, b) >= 0 else "" for a, b in places[utterances]]


def takes() -> Iterator[Labelled]:
    ear = RememberingEar(load_ear(IndexOptions(), (WEIGHTS / "code.npz").read_bytes()))
    for path in (*in_kitchen("wake", None), *in_kitchen("wake", 10)):
        clips = [clip for clip in corpus.clips("wake") if clip.file == path.name][:FITTED_TAKES]
        hearing, samples = Hearing(ear, 0), np.concatenate([block for _, block in read_blocks(path, print)])
        for clip in clips:
            scene = None
            while hearing.now * FRAME_SECONDS < clip.end + 0.9:
                scene = hearing.push(samples[hearing.now * FRAME_SAMPLES :][:FRAME_SAMPLES]) or scene
            if scene and len(found := short_utterances(scene := scene.since(int(clip.start / FRAME_SECONDS) - 8))):
                # The rest are noises that the model took for words.
                yield scene, found[[np.diff(frames_of(scene, found)).argmax()]], [clip.text]


def trial(scene: Scene, utterances: np.ndarray, said: list[str], phrase: str) -> Trial:
    evidence = weigh_alone(scene, utterances, compile_term(parse_term(phrase)))
    right = np.array([text == phrase for text in said])
    return Trial(phrase, "", 1, 0, evidence, right, np.ones_like(right))


def main() -> None:
    random = np.random.default_rng(0)
    talk = [
        one
        for source in (("calls", "books", 1), ("learners", "learners", 2))
        for one in recordings(*source)
        if len(one[1])
    ]
    calls = list(takes())
    wake = sorted({said[0] for *_, said in calls})
    phrases = sorted({text for *_, said in talk for text in said if len(text) in PHRASE_LETTERS})
    right = [trial(*one, one[2][0]) for one in calls] + [
        trial(scene, utterances[[number]], [text], text)
        for scene, utterances, said in talk
        for number, text in enumerate(said)
        if len(text) in PHRASE_LETTERS
    ]
    on_wake = [trial(*one, phrase) for one in talk for phrase in wake]
    others = [trial(*one, phrase) for one in talk for phrase in random.choice(phrases, RIVALS).tolist()]
    network = fit_network(right + on_wake + others, HIDDEN_UNITS)
    hours = sum(scene.now - scene.origin for scene, *_ in talk) * FRAME_SECONDS / 3600
    false = np.sort(np.concatenate([network.log_odds(one.evidence)[~one.right] for one in on_wake]))
    shift = np.log(TYPED_THRESHOLD / (1 - TYPED_THRESHOLD)) - false[-round(FALSE_AN_HOUR * hours * len(wake))]
    save_network("alone", replace(network, bias=network.bias + shift))
    print(f"{len(right)} right pairs, {hours:.1f} hours, shifted by {shift:.1f}")


if __name__ == "__main__":
    main()
