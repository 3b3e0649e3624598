"""Indexes a folder of 20,000 voice messages, beside the same speech in one long file.

400 messages of 3 to 12 s are cut from `books`. The rest repeat their sound under other tags, so each is a recording of
its own. To spare an hour, all but the last 400 are indexed with the model's answers remembered: that shows whether the
cost of everything else grows. The last 400 are then added by `earmark index`, with nothing spared.
"""

import argparse
import hashlib
import os
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np

import earmark
from benchmarks.harness import EARMARK, index_afresh, print_table, run
from earmark.indexing.ear import Ear
from earmark.records import SAMPLE_RATE
from tests.sounds import Coding, write
from training import corpus

DISTINCT = 400
OPUS = Coding("libopus", 48_000)
LISTING = "import os, sys; [os.stat(f'{folder}/{name}') for folder, _, names in os.walk(sys.argv[1]) for name in names]"


def retag(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with av.open(source) as reader, av.open(target, "w") as writer:
        writer.metadata["title"] = target.stem
        stream = writer.add_stream_from_template(reader.streams.audio[0])
        for packet in reader.demux():
            if packet.dts is not None:
                packet.stream = stream
                writer.mux(packet)


def prepare(folder: Path, count: int) -> None:
    """Writes the long file, the last messages, and an index of the others."""
    edges = np.cumsum([0, *np.random.default_rng(0).integers(3 * SAMPLE_RATE, 12 * SAMPLE_RATE, DISTINCT)])
    chapters = sorted((corpus.DATA / "speech" / "books" / "audio").iterdir())[:20]
    speech = np.concatenate([corpus.read_audio(file) for file in chapters])[: edges[-1]]
    write(folder / "long.opus", speech, coding=OPUS)
    for number, sound in enumerate(np.split(speech, edges[1:-1])):
        write(folder / "last" / f"{number}.opus", sound, coding=OPUS)
    for number in range(count - DISTINCT):
        retag(folder / "last" / f"{number % DISTINCT}.opus", folder / "messages" / f"{number // 500}/{number}.opus")

    heard, hear, marks = {}, Ear.hear, []

    def remembering(ear: Ear, window):
        key = hashlib.sha256(window.tracks[0].tobytes()).digest()
        if key not in heard:
            heard[key] = hear(ear, window)
        return [replace(run, start_frame=window.start_frame) for run in heard[key]]

    def mark(progress: earmark.Progress) -> None:
        if progress.step is earmark.Step.INDEXING:
            marks.append((progress.done, time.process_time()))

    with patch.object(Ear, "hear", remembering):
        earmark.Archive(folder / "index").add(folder / "messages", progress=mark)
    done, spent = np.transpose(marks)
    tenths = np.diff(np.interp(np.linspace(0, done[-1], 11), done, spent)) / (count - DISTINCT) * 10_000
    print("CPU ms a message without the model, from the second tenth to the last:", tenths[1:].round(1), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--prepare", action="store_true", help="time nothing")
    options = parser.parse_args()
    folder = corpus.WORK / f"messages-{options.count}"
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        prepare(folder, options.count)
        (folder / "ready").touch()
    if options.prepare:
        return
    with tempfile.TemporaryDirectory(dir=folder) as index:
        shutil.copytree(folder / "index", index, dirs_exist_ok=True)
        os.sync()
        command = [*EARMARK, "index", folder / "messages", folder / "last", "--index", index]
        long, short = index_afresh(folder / "long.opus").seconds, run(command).seconds
        assert earmark.Archive(index).status().count(earmark.State.INDEXED) == options.count
        idle = [*EARMARK, "index", folder / "last" / "0.opus", "--index", folder / "one"]
        rerun, start, listing = (
            min(run(one).seconds for _ in range(5)) for one in (command, idle, [sys.executable, "-c", LISTING, folder])
        )
    rows = [("the long file", long), (f"the last 400 of {options.count}", short), ("of its speed", long / short)]
    rows += [("a rerun", rerun), ("a rerun for one file, in an index of one", start), ("listing them", listing)]
    print_table(["trial", "seconds"], rows)


if __name__ == "__main__":
    main()
