"""Times the export of many hits in each format, and the cutting of clips from a long video beside FFmpeg's command.

Needs `ffmpeg`, with which it makes an hour of 720p video from the sample lecture, kept in `EARMARK_WORK`.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import EARMARK, print_table, run
from earmark import Entry, Export, Hit, State, Status
from earmark.export import documents
from training.corpus import ROOT, WORK

HITS, FILES, CLIPS = 100_000, 1000, 10
FFMPEG = ["ffmpeg", "-v", "error", "-y"]


def time_formats() -> None:
    files = [Path(f"/offline/programme {number}.mov") for number in range(FILES)]
    status = Status(tuple(Entry(file, State.INDEXED, 3600, None, "30000/1001", "01:00:00;00") for file in files))
    text = "a few years later dr kawahara taught a slide projector to"
    hits = [
        Hit("Kawahara", file, 0, None, start + 0.24, start + 0.88, 0.987, True, text, (21, 29))
        for file in files
        for start in range(0, 3600, 3600 * FILES // HITS)
    ]

    def row(form: Export) -> list[object]:
        began = time.process_time()
        written = documents(hits, form, status)
        return [form, f"{time.process_time() - began:.2f}", len(written), round(sum(map(len, written.values())) / 1e6)]

    print_table([f"{len(hits)} hits", "CPU seconds", "files", "MB"], map(row, Export))


def long_video() -> Path:
    """H.264 with B-frames, and a key frame each 250 frames, which is the encoder's default."""
    path, part = WORK / "hour.mp4", WORK / "hour-part.mp4"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        sources = ["-f", "lavfi", "-i", "testsrc2=1280x720:30000/1001", "-i", ROOT / "examples/recordings/lecture.opus"]
        subprocess.run([*FFMPEG, *sources, "-t", "25", "-preset", "veryfast", "-crf", "28", part], check=True)
        subprocess.run([*FFMPEG, "-stream_loop", "143", "-i", part, "-c", "copy", path], check=True)
    return path


def timed(way: str, commands: list[list[object]]) -> tuple[list[object], str]:
    """A row of the table, and what the last command printed."""
    before = os.times()
    outcomes = [run(command) for command in commands]
    cpu, seconds = sum(os.times()[2:4]) - sum(before[2:4]), sum(one.seconds for one in outcomes)
    return [way, f"{cpu:.1f}", f"{seconds:.1f}", round(max(one.peak_megabytes for one in outcomes))], outcomes[
        -1
    ].output


def time_clips() -> None:
    video = long_video()
    with tempfile.TemporaryDirectory() as name:
        folder, starts = Path(name), [13.5 + 3540 / CLIPS * number for number in range(CLIPS)]
        hits = folder / "hits.jsonl"
        hits.write_text("\n".join(json.dumps({"file": str(video), "start": at, "end": at + 0.6}) for at in starts))
        clip = [*EARMARK, "clip", hits, "--json"]
        clips, printed = timed("clips", [[*clip, "-o", folder]])
        reel, _ = timed("a reel", [[*clip, "--reel", folder / "reel.mp4"]])
        sound, _ = timed("sound alone", [[*clip, "-o", folder, "--format", "wav"]])
        spans = [(row["start"], row["end"] - row["start"]) for row in map(json.loads, printed.splitlines())]
        coding = ["-preset", "veryfast", "-crf", "20", folder / "peer.mp4"]
        commands = [[*FFMPEG, "-ss", start, "-i", video, "-t", length, *coding] for start, length in spans]
        peer, _ = timed("`ffmpeg -ss`, told the same spans", commands)
    heading = f"{CLIPS} hits, {sum(length for _, length in spans):.0f} s of clips"
    print_table([heading, "CPU seconds", "seconds", "MB"], [clips, reel, sound, peer])


if __name__ == "__main__":
    time_formats()
    time_clips()
