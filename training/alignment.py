"""When each phone and word of the training references is spoken, by forced alignment with the phone head."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from earmark.acoustic.heads import PhoneHead
from earmark.phones import BOUNDARY, SLOTS_PER_FRAME
from earmark.query.pronunciation import words_of
from training import activations, corpus, ctc, fit_phones, splits


@dataclass(frozen=True)
class Aligned:
    """One clip. Its spoiled copies keep its times."""

    clip: corpus.Clip
    phones: np.ndarray
    """With a boundary before each word."""
    frames: np.ndarray
    """When each phone begins, in frames of the recording, with a fraction."""

    def words(self) -> list[tuple[str, float, float]]:
        """Each with the frames of its first and last phone. Empty if eSpeak split or joined any."""
        texts, opens = words_of(self.clip.text), np.flatnonzero(self.phones == BOUNDARY)
        if len(texts) != len(opens):
            return []
        return list(zip(texts, self.frames[opens + 1], self.frames[np.append(opens[1:], 0) - 1], strict=True))


@cache
def align(name: str, only: tuple[str, ...] = ()) -> list[Aligned]:
    """The clips of a set, or `only` those in some of its files."""
    head = PhoneHead(np.load(splits.phone_head(None)))
    heard, result = activations.hear(corpus.DATA / "speech" / name / "audio", tuple(head.layers), only), []
    for clip in (clip for clip in corpus.clips(name) if clip.file in heard):
        phones, part = fit_phones.labels(clip), heard[clip.file].during(clip)
        frames, values = heard[clip.file].frames[part], heard[clip.file].values[part].astype(np.float32)
        if len(frames) * SLOTS_PER_FRAME > len(phones) > 1:
            posteriors = head.posteriors(dict(zip(head.layers, np.hsplit(values, len(head.layers)), strict=True)))
            slots = np.sort(ctc.occupancy(posteriors, phones)[:, 1::2].argmax(axis=0))
            whole, fraction = np.divmod(slots, SLOTS_PER_FRAME)
            result.append(Aligned(clip, phones, frames[whole] + fraction / SLOTS_PER_FRAME))
    return result
