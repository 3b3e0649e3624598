"""Time and memory of whole processes, each beside its baseline in the same run. Making the inputs needs `ffmpeg`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks import accuracy, peers
from benchmarks.harness import EARMARK, Outcome, index_afresh, print_table, run
from benchmarks.large_index import large_index
from earmark.indexing.ear import load_ear
from earmark.indexing.options import IndexOptions
from earmark.lattice import Lattice
from earmark.media.windows import MediaReader
from earmark.records import WEIGHTS
from training import corpus

Rows = Iterator[list[str]]
KERNEL = "import numba, numpy\n@numba.njit(cache=True)\ndef total(x):\n    return x.sum()\ntotal(numpy.ones(3))\n"


def made(name: str, *arguments: object) -> Path:
    """A file, or a folder of them if the name has a pattern, that FFmpeg makes once."""
    path = corpus.WORK / "inputs" / name
    result = path.parent if "%" in name else path
    if not result.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments), path], check=True)
    return result


def chapters(minutes: int) -> Path:
    """Chapters of `books` end to end, repeated if need be."""
    playlist = corpus.WORK / "chapters.txt"
    playlist.write_text("".join(f"file '{path.resolve()}'\n" for path in corpus.recordings("books") * 2))
    source = ["-f", "concat", "-safe", 0, "-i", playlist, "-t", 60 * minutes]
    return made(f"books-{minutes}.flac", *source, "-ar", 16000, "-sample_fmt", "s16")


@cache
def on_all_cores(minutes: int) -> Outcome:
    return index_afresh(chapters(minutes))


def heads(_: int) -> Rows:
    """The difference is too small to tell between two runs, so each part is timed within one."""
    ear, model, extra = load_ear(IndexOptions(), (WEIGHTS / "code.npz").read_bytes()), 0.0, 0.0
    with threadpool_limits(1), MediaReader(chapters(5)) as reader:
        for window in reader.windows():
            began = time.perf_counter()
            layers = ear.encoder.encode(window.tracks[0][0], [*ear.code.layers, *ear.phones.layers])[1]
            model += (encoded := time.perf_counter()) - began
            Lattice.prune(ear.phones.posteriors(layers))
            ear.code.codes(layers)
            extra += time.perf_counter() - encoded
    yield ["phones and codes, beside the model", f"{model + extra:.2f} s", f"{model:.2f} s", f"{extra / model:+.1%}"]


def cores(minutes: int) -> Rows:
    long = chapters(minutes)
    short = made(f"short-{minutes}/%03d.flac", "-i", long, "-f", "segment", "-segment_time", 8)
    for name, path in ((f"one file of {minutes} min", long), ("the same in files of 8 s", short)):
        one, two = (index_afresh(path, count).seconds for count in (1, 2))
        yield [f"{name}: two cores against one", f"{two:.1f} s", f"{one:.1f} s", f"{one / two:.2f} times as fast"]


def video(minutes: int) -> Rows:
    picture = made(
        "picture.mp4", "-f", "lavfi", "-i", "testsrc2=1280x720:30:d=10", "-preset", "ultrafast", "-b:v", "4M"
    )
    audio = made(f"{minutes}.m4a", "-i", chapters(minutes), "-ar", 48000, "-ac", 2, "-aac_coder", "fast")
    film = made(f"{minutes}.mp4", "-stream_loop", 6 * minutes - 1, "-i", picture, "-i", audio, "-c", "copy")
    alone, both = (index_afresh(path).seconds for path in (audio, film))
    name = f"{minutes} min of mp4 ({film.stat().st_size / 1e9:.1f} GB) against its stereo audio alone"
    yield [name, f"{both:.1f} s", f"{alone:.1f} s", f"{both / alone - 1:+.1%}"]


def silence(minutes: int) -> Rows:
    noise = f"anoisesrc=r=16000:a=0.002:d={60 * minutes}:c=pink"
    hiss = made(f"hiss-{minutes}.flac", "-f", "lavfi", "-i", noise, "-sample_fmt", "s16")
    quiet, speech = index_afresh(hiss).seconds, on_all_cores(minutes).seconds
    yield [
        f"{minutes} min of room tone against as much speech",
        f"{quiet:.1f} s",
        f"{speech:.1f} s",
        f"{quiet / speech:.0%}",
    ]


def clip(_: int) -> Rows:
    folder = made("clip/%d.wav", "-i", chapters(1), "-t", 5, "-f", "segment", "-segment_time", 10)
    peers.whisper_folder("small")
    peer = [sys.executable, "-m", "benchmarks.peers", "whisper-small", folder, "-"]
    ours, theirs = map(median, zip(*((index_afresh(folder).seconds, run(peer).seconds) for _ in range(3)), strict=True))
    yield [
        "a 5 s clip against faster-whisper `small`",
        f"{ours:.2f} s",
        f"{theirs:.2f} s",
        f"{theirs / ours:.2f} times as fast",
    ]


def memory(minutes: int) -> Rows:
    one, ten = on_all_cores(minutes), on_all_cores(10 * minutes)
    more = ten.peak_megabytes / one.peak_megabytes - 1
    yield [
        f"peak memory, {10 * minutes} min against {minutes}",
        f"{ten.peak_megabytes:.0f} MB",
        f"{one.peak_megabytes:.0f} MB",
        f"{more:+.1%}",
    ]
    yield [
        f"time, {10 * minutes} min against {minutes}",
        f"{ten.seconds:.0f} s",
        f"{one.seconds:.1f} s",
        f"{ten.seconds / one.seconds:.1f} times as long",
    ]


def find(_: int) -> Rows:
    index = accuracy.indexed("books")
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "kernel.py").write_text(KERNEL)
        for kind, term in (
            ("a name", "Hurstwood"),
            ("a number", "1848"),
            ("an absent word", "Kawahara"),
            ("a common word", "the"),
        ):
            commands = ([*EARMARK, "find", term, "--index", index], [sys.executable, script])
            times = [[run(command).seconds for command in commands] for _repeat in range(10)][1:]
            ours, bare = map(median, zip(*times, strict=True))
            yield [
                f"`find` {kind} in `books` against one cached Numba kernel",
                f"{ours:.2f} s",
                f"{bare:.2f} s",
                f"{ours - bare:+.2f} s",
            ]


def large(_: int) -> Rows:
    """On the 1,000 hours. The file is added to a copy of them, whose segments are links."""
    index, sample = large_index(1000)[0], corpus.ROOT / "examples" / "recordings" / "lecture.opus"
    with tempfile.TemporaryDirectory(dir=corpus.WORK) as copy:
        for path in index.iterdir():
            (shutil.copy if path.suffix == ".sqlite" else os.link)(path, Path(copy) / path.name)
        added, alone = run([*EARMARK, "index", sample, "--index", copy]).seconds, index_afresh(sample).seconds
    yield [
        "adding 28 s to 1,000 hours, against to nothing",
        f"{added:.2f} s",
        f"{alone:.2f} s",
        f"{added - alone:+.2f} s",
    ]
    terms = (accuracy.references("books") / "terms.txt").read_text().splitlines()[::9]
    command = [*EARMARK, "find", "-c", *(f"--term={term}" for term in terms), "--index", index]
    one, two = (run(command, count).seconds for count in (1, 2))
    yield [
        f"{len(terms)} terms in 1,000 hours: two cores against one",
        f"{two:.1f} s",
        f"{one:.1f} s",
        f"{one / two:.2f} times as fast",
    ]


def main() -> None:
    trials = {trial.__name__: trial for trial in (find, clip, heads, cores, video, silence, memory, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials), help=", ".join(trials))
    parser.add_argument("--minutes", type=int, default=60, help="of audio in the longer trials")
    arguments = parser.parse_args()
    rows = (row for name in arguments.trials for row in trials[name](arguments.minutes))
    index_afresh(corpus.ROOT / "examples" / "recordings")  # builds the model, which is done once
    print_table(["trial", "measured", "baseline", "difference"], rows)


if __name__ == "__main__":
    main()
