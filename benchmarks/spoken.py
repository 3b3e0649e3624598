"""Search by spoken example, and repeats, at default settings. Indexes are kept between runs."""

import argparse
import csv
import io
import json
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import librosa
import numpy as np

import earmark
from benchmarks.accuracy import indexed, references
from benchmarks.harness import average_precision, print_table, score
from benchmarks.hit_times import trim
from earmark.records import SAMPLE_RATE
from earmark.search.calibration import like_threshold
from earmark.store.catalogue import Catalogue
from earmark.store.writer import open_writer
from training import corpus, cuts
from training.alignment import align
from training.cut_search import precision_and_recall, search_cuts
from training.held_out import held_out_index, held_out_speech

Rows = Iterator[list[object]]
CUT_WORDS = 150


def examples_of(name: str) -> dict[Path, str]:
    with (references(name) / "examples.tsv").open() as file:
        return {
            references(name) / "examples" / row["example"]: row["text"] for row in csv.DictReader(file, delimiter="\t")
        }


def scored(name: str, results: dict[Path, list[earmark.Likeness]]) -> list[object]:
    lines = [
        json.dumps(
            {"query": path.name, "file": hit.file.name}
            | {key: getattr(hit, key) for key in ("start", "end", "score", "accepted")}
        )
        for path, hits in results.items()
        for hit in hits
    ]
    report = score(references(name), "\n".join(lines), "examples")["all"]
    return [report["map"], report["precision"], report["recall"]]


def search(
    name: str, index: Path, edit: Callable[[np.ndarray], np.ndarray] | None = None, **options: bool
) -> list[object]:
    paths = list(examples_of(name))
    with tempfile.TemporaryDirectory() as folder:
        clips = [Path(folder) / path.name for path in paths] if edit else paths
        for path, clip in zip(paths, clips, strict=True) if edit else []:
            corpus.write_audio(clip, edit(trim(corpus.read_audio(path))))
        results = list(earmark.Archive(index).search_like(clips, **options))
    if options.get("partial"):
        results = [list(_best_in_each_clip(name, hits)) for hits in results]
    return scored(name, dict(zip(paths, results, strict=True)))


@cache
def _clips_by_file(name: str) -> dict[str, list[corpus.Clip]]:
    return {file: list(clips) for file, clips in groupby(corpus.clips(name), lambda clip: clip.file)}


def clip_under(name: str, hit: earmark.Hit | earmark.Repeat) -> corpus.Clip:
    middle = (hit.start + hit.end) / 2
    return min(_clips_by_file(name)[hit.file.name], key=lambda clip: max(clip.start - middle, middle - clip.end))


def _best_in_each_clip(name: str, hits: list[earmark.Likeness]) -> Iterable[earmark.Likeness]:
    """Each section has its own hit, but the task is to find the sentence."""
    return {clip_under(name, hit): hit for hit in sorted(hits, key=lambda hit: hit.score)}.values()


def arabic() -> Rows:
    yield ["`arabic`: a word, by other speakers", *search("arabic", indexed("arabic"))]


def together() -> Rows:
    examples, archive = examples_of("arabic"), earmark.Archive(indexed("arabic"))
    pooled = {
        text: archive.like([path for path in examples if examples[path] == text], include_weak=True)
        for text in set(examples.values())
    }
    yield ["`arabic`, three takes `--together`", *scored("arabic", {path: pooled[examples[path]] for path in examples})]


def unadapted() -> Rows:
    """An index keeps its own code weights, so it can be given some that take out no mean."""
    catalogue, weights = Catalogue(corpus.WORK / "index-arabic-unadapted"), io.BytesIO()
    np.savez(weights, **dict(np.load(io.BytesIO(catalogue.code_weights()))) | {"prior_frames": 1e9})
    with open_writer(catalogue, lambda _: None) as writer:
        writer.keep_inventories({}, weights.getvalue())
    earmark.Archive(catalogue.folder).add(references("arabic") / "audio")
    yield ["`arabic`, codes not adapted to the recording", *search("arabic", catalogue.folder)]


def voices() -> Rows:
    yield ["`voices`: 2 s, by other speakers", *search("voices", indexed("voices"))]


def loudest_second(sound: np.ndarray) -> np.ndarray:
    """An example's first second may hold too little speech to search for."""
    totals = np.pad(np.abs(sound), (1, SAMPLE_RATE)).cumsum(dtype=np.float64)
    start = (totals[SAMPLE_RATE:] - totals[:-SAMPLE_RATE]).argmax()
    return sound[start : start + SAMPLE_RATE]


def sections() -> Rows:
    yield ["`voices`: the loudest 1 s", *search("voices", indexed("voices"), loudest_second)]
    swapped = search("voices", indexed("voices"), lambda sound: np.roll(sound, len(sound) // 2), partial=True)
    yield ["`voices`: two 1 s sections, swapped and joined, `--partial`", *swapped]


def cut_words() -> Rows:
    """The default threshold is fitted on the foreign words, so only their ranking is reported."""
    chapters = tuple(path.name for path in corpus.recordings("books")[::12])
    for title, name, index, aligned in (
        ("English, in one chapter of `books` in 12", "books", indexed("books"), align("books", chapters)),
        ("four languages kept out", "train-languages", held_out_index(), held_out_speech()),
    ):
        chosen = cuts.draw_repeated(aligned, 1, CUT_WORDS, np.random.default_rng(0))
        searches = search_cuts(index, chosen, aligned, references(name) / "audio")
        yield [
            f"a word cut from running speech: {title}",
            np.mean([average_precision(one.right, one.occurrences) for one in searches]),
            *(precision_and_recall(searches, like_threshold()) if name == "books" else ["", ""]),
        ]


def repeats() -> Rows:
    """Among pairs of clips: precision over those that a group joins, and recall over those of one sentence."""
    clips, archive = corpus.clips("voices"), earmark.Archive(indexed("voices"))
    began = time.perf_counter()
    groups = archive.repeats()
    seconds, joined = time.perf_counter() - began, set()
    for group in groups:
        members = {clip_under("voices", one) for one in group}
        joined |= {(a, b) for a in members for b in members if a != b}
    right = sum(a.text == b.text for a, b in joined)
    long = Counter(clip.text for clip in clips if len(clip.text.split()) >= 7)
    found = sum(a.text == b.text and a.text in long for a, b in joined)
    recall = found / sum(count * (count - 1) for count in long.values())
    yield [f"`repeats` in `voices`, in {seconds:.1f} s: sentences of 7 words or more", "", right / len(joined), recall]


def speed() -> Rows:
    """On one core each, with the example and the MFCCs ready."""
    index, clips = indexed("arabic"), list(examples_of("arabic"))[:5]
    searches = [earmark.Archive(index).search_like([clip]) for clip in clips]

    def features(path: Path) -> np.ndarray:
        return librosa.feature.mfcc(
            y=corpus.read_audio(path), sr=SAMPLE_RATE, n_mfcc=13, n_fft=400, hop_length=160, n_mels=40
        )

    recordings, queries = list(map(features, corpus.recordings("arabic"))), list(map(features, clips))

    def seconds(work: Callable[[], object]) -> float:
        work()
        began = time.perf_counter()
        work()
        return (time.perf_counter() - began) / len(clips)

    ours = seconds(lambda: list(map(list, searches)))
    theirs = seconds(
        lambda: [librosa.sequence.dtw(a, b, subseq=True, backtrack=False) for a in queries for b in recordings]
    )
    times = f"{ours * 1000:.1f} ms, {theirs / ours:.0f} times as fast as librosa's {theirs * 1000:.0f} ms"
    yield [f"a 1 s clip in `arabic`: {times}", "", "", ""]


def main() -> None:
    trials = {
        trial.__name__: trial for trial in (arabic, together, unadapted, voices, sections, cut_words, repeats, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials), help=", ".join(trials))
    rows = (row for name in parser.parse_args().trials for row in trials[name]())
    print_table(["examples", "mean average precision", "accepted: precision", "accepted: recall"], rows)


if __name__ == "__main__":
    main()
