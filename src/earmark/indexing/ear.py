"""The model with its heads: turns a window of sound into runs of the three streams."""

import hashlib
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.acoustic.encoder import Encoder
from earmark.acoustic.gpu import BatchedEncoder, gpu_problem
from earmark.acoustic.heads import CodeHead, PhoneHead
from earmark.acoustic.model import Model
from earmark.errors import ModelError
from earmark.indexing.options import IndexOptions
from earmark.lattice import Lattice
from earmark.media.channels import Voice, distinct_voices
from earmark.media.windows import Window
from earmark.records import Device, Progress, Step
from earmark.streams import Run, Streams

_LEAST_PHONE_POSTERIOR = 0.004
_MOST_PHONES = 6


@dataclass(frozen=True)
class Ear:
    encoder: Encoder
    phones: PhoneHead
    code: CodeHead
    with_sureness: bool = False
    """For an example, whose codes are not stored."""

    def hear(self, window: Window) -> list[Run]:
        """One run for each distinct voice."""
        voices = [voice for voice in distinct_voices(window) if voice.activity.active.any()]
        return [Run(voice.source, window.start_frame, self._streams(voice)) for voice in voices]

    def _streams(self, voice: Voice) -> Streams:
        """The model is spared the middle of each pause, which is stored as blank."""
        heard = voice.activity.worth_hearing
        pieces, layers = self.encoder.encode(voice.without_pauses, sorted({*self.phones.layers, *self.code.layers}))
        codes = self.code.codes(layers, with_sureness=self.with_sureness)
        return Streams(
            Lattice.prune(_with_pauses(pieces, heard)),
            Lattice.prune(_with_pauses(self.phones.posteriors(layers), heard), _LEAST_PHONE_POSTERIOR, _MOST_PHONES),
            codes[heard.cumsum() - 1] * heard[:, None],
            np.rint(voice.activity.decibels + 160).clip(0, 255).astype(np.uint8),
        )


def load_ear(options: IndexOptions, code: bytes) -> Ear:
    """`code` is the file of the code's weights, which must be the index's own."""
    if options.device is Device.CUDA and (problem := gpu_problem()):
        raise ModelError(f"--device cuda: {problem}")
    model = Model(options.model, options.tuning, batched=options.device is not Device.CPU and not gpu_problem())

    def load() -> Ear:
        folder = model.prepare(options.report)
        options.report(Progress(Step.LOADING))
        encoder = BatchedEncoder(folder) if model.batched else Encoder(folder)
        with np.load(options.phone_head) as phones:
            return Ear(encoder, PhoneHead(phones), CodeHead(np.load(io.BytesIO(code))))

    return options.loaded.get((model, options.phone_head, code), load)


def weights_of(options: IndexOptions, code: bytes) -> dict[str, str]:
    """For each stream, the fingerprint of the weights that make it."""
    model = Model(options.model, options.tuning).fingerprint
    heads = {"phones": options.phone_head.read_bytes(), "codes": code}
    return {"pieces": model} | {name: f"{model}-{hashlib.sha256(its).hexdigest()[:16]}" for name, its in heads.items()}


def _with_pauses(posteriors: NDArray[np.float32], heard: NDArray[np.bool_]) -> NDArray[Any]:
    """In both inventories the blank comes last."""
    heard = heard.repeat(len(posteriors) // heard.sum())
    whole = np.zeros((len(heard), posteriors.shape[1]), np.float32)
    whole[:, -1] = 1
    whole[heard] = posteriors
    return whole
