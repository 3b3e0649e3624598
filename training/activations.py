"""The model's inner layers on the training speech, clean and spoiled. They are computed once, into the work folder."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from earmark.acoustic.encoder import Encoder
from earmark.acoustic.heads import adapted
from earmark.acoustic.model import Model
from earmark.cores import usable_cores
from earmark.indexing.options import IndexOptions
from earmark.media.channels import distinct_voices
from earmark.media.windows import MediaReader
from earmark.records import FRAME_SECONDS
from training import corpus

LAYERS = (8, 10, 16, 20)


@dataclass(frozen=True)
class Heard:
    """The frames of one recording that reached the model."""

    frames: np.ndarray
    windows: np.ndarray
    """The number of each frame's window."""
    values: np.ndarray
    """`[frame, channel]`: the layers side by side, in half precision."""

    def adapt(self, centre: np.ndarray, prior_frames: float) -> None:
        """Centre the values and adapt them to each window, in place, as the heads do."""
        for window in np.split(self.values, np.flatnonzero(np.diff(self.windows)) + 1):
            half = torch.from_numpy(window)  # NumPy converts half precision slowly
            half[:] = torch.from_numpy(adapted(half.float().numpy() - centre, prior_frames))

    def during(self, clip: corpus.Clip) -> slice:
        return slice(*self.frames.searchsorted([clip.start / FRAME_SECONDS - 1, clip.end / FRAME_SECONDS + 1]))


@cache
def encoder() -> Encoder:
    return Encoder(Model(None, IndexOptions().tuning).prepare(lambda _: None))


def hear(audio: Path, layers: tuple[int, ...], only: Collection[str] = ()) -> dict[str, Heard]:
    """For each recording in a folder, or `only` for some."""
    folder = corpus.WORK / "activations" / corpus.name_of(audio)
    folder.mkdir(parents=True, exist_ok=True)
    paths = sorted(path for path in audio.iterdir() if not only or path.name in only)
    if missing := [path for path in paths if not (folder / f"{path.name}.npz").exists()]:
        model = encoder()
        with threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as pool:
            list(pool.map(lambda path: np.savez(folder / f"{path.name}.npz", **_encode(model, path)), missing))
    heard = {}
    for path in paths:
        with np.load(folder / f"{path.name}.npz") as file:
            heard[path.name] = Heard(file["frames"], file["windows"], np.hstack([file[f"{n}"] for n in layers]))
    return heard


def moments(heard: Iterable[Heard]) -> tuple[np.ndarray, np.ndarray]:
    """The centre and spread of each channel, from a sample. The centre is exact in half precision."""
    sample = np.concatenate([one.values[::40] for one in heard], dtype=np.float32)
    return sample.mean(axis=0).astype(np.float16).astype(np.float32), sample.std(axis=0)


def _encode(model: Encoder, path: Path) -> dict[str, np.ndarray]:
    rows = []
    with MediaReader(path) as reader:
        for number, window in enumerate(reader.windows()):
            for voice in distinct_voices(window):
                frames = window.start_frame + np.flatnonzero(voice.activity.worth_hearing)
                _, layers = model.encode(voice.without_pauses, LAYERS)
                rows.append(
                    {"frames": frames, "windows": np.full(len(frames), number)}
                    | {f"{layer}": values.astype(np.float16) for layer, values in layers.items()}
                )
    _, once = np.unique(np.concatenate([row["frames"] for row in rows]), return_index=True)  # windows may overlap
    return {name: np.concatenate([row[name] for row in rows])[once] for name in rows[0]}
