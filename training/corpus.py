"""The speech sets under `EARMARK_DATA`, and the folder where scripts keep what they derive from them."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from earmark.records import SAMPLE_RATE

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("EARMARK_DATA", ROOT.parent / "shared"))
WORK = Path(os.environ.get("EARMARK_WORK", ROOT / "work"))


@dataclass(frozen=True)
class Clip:
    file: str
    start: float
    end: float
    text: str
    label: str


def recordings(name: str) -> list[Path]:
    return sorted((DATA / "speech" / name / "audio").iterdir())


def clips(name: str) -> list[Clip]:
    with (DATA / "speech" / name / "segments.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Clip(row["file"], float(row["start"]), float(row["end"]), row["text"], row["label"]) for row in rows]


def name_of(audio: Path) -> str:
    """Of the set whose recordings are in that folder."""
    return audio.parent.name if audio.name == "audio" else audio.name


def speaker(path: Path) -> str:
    """LibriSpeech names a chapter SPEAKER-CHAPTER."""
    return path.stem.split("-")[0]


def read_audio(path: Path, seconds: float = np.inf) -> NDArray[np.float32]:
    """The start of a mono recording, at 16 kHz."""
    blocks = []
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    with av.open(path) as container:
        for frame in container.decode(audio=0):
            if frame.time >= seconds:
                break
            blocks += resampler.resample(frame)
    return np.concatenate([block.to_ndarray()[0] for block in blocks + resampler.resample(None)])


def write_audio(path: Path, samples: NDArray[np.floating], rate: int = SAMPLE_RATE) -> None:
    """Write 16-bit FLAC, whatever the file's name, so that a degraded copy can keep the name in the references."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pcm = np.rint(samples / max(1, np.abs(samples).max()) * 32767).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(pcm[None], "s16", "mono")
    frame.sample_rate = rate
    with av.open(path, "w", "flac") as container:
        stream = container.add_stream("flac", rate, layout="mono")
        container.mux(stream.encode(frame) + stream.encode(None))
