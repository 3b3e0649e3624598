"""Plants synthesised words at known times among real speech, and measures how far the hits' ends are from them."""

import tempfile
from pathlib import Path

import numpy as np

import earmark
from benchmarks.harness import print_table
from earmark.records import SAMPLE_RATE
from examples.synthesise import VOICES, speak
from training import corpus, degrade

WORDS = 200
TOLERANCE_SECONDS = 0.2


def trim(samples: np.ndarray, longest_pause_seconds: float = np.inf) -> np.ndarray:
    """From the first 10 ms that is within 35 dB of the loudest, to the last before any longer pause."""
    power = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    loud = np.flatnonzero(power > power.max() * 10**-3.5)
    last = loud[(np.diff(loud, append=np.inf) >= 100 * longest_pause_seconds).argmax()]
    return samples[loud[0] * 160 : (last + 1) * 160]


def plant(random: np.random.Generator) -> tuple[np.ndarray, dict[str, tuple[float, float]]]:
    """Terms of `books`, each between two sentences of `voices`, after and before a pause of up to half a second."""
    rows = [row.split("\t") for row in (corpus.DATA / "speech" / "books" / "terms.tsv").read_text().splitlines()]
    terms = random.choice([term for term, kind in rows if kind in ("rare", "common", "phrase")], WORDS, replace=False)
    paths = {path.name: path for path in corpus.recordings("voices")}
    clips = corpus.clips("voices")[:WORDS]
    audio = {name: corpus.read_audio(paths[name]) for name in {clip.file for clip in clips}}
    parts, truth = [], {}
    for number, (term, clip) in enumerate(zip(terms.tolist(), clips, strict=True)):
        sentence = trim(audio[clip.file][round(clip.start * SAMPLE_RATE) : round(clip.end * SAMPLE_RATE)])
        # After a lone word, Piper sometimes pauses and then makes another sound.
        word = trim(speak(f"{term}.", VOICES[number % len(VOICES)]), longest_pause_seconds=0.3)
        before, after = (np.zeros(random.integers(SAMPLE_RATE // 2)) for _ in range(2))
        start = (sum(map(len, parts)) + len(sentence) + len(before)) / SAMPLE_RATE
        truth[term] = (start, start + len(word) / SAMPLE_RATE)
        parts += [sentence / sentence.std() / 20, before, word / word.std() / 20, after]
    return np.concatenate(parts), truth


def errors(samples: np.ndarray, truth: dict[str, tuple[float, float]]) -> np.ndarray:
    """Of the start and the end, for each word that has an accepted hit within a second."""
    with tempfile.TemporaryDirectory() as folder:
        corpus.write_audio(Path(folder) / "planted.flac", samples)
        archive = earmark.Archive(Path(folder) / "index")
        archive.add(folder)
        rows = []
        for (start, end), hits in zip(truth.values(), archive.search(truth), strict=True):
            near = [hit for hit in hits if hit.accepted and hit.start < end + 1 and hit.end > start - 1]
            rows += sorted(((hit.start - start, hit.end - end) for hit in near), key=lambda row: abs(row[0]))[:1]
    return np.array(rows)


def main() -> None:
    random = np.random.default_rng(0)
    samples, truth = plant(random)
    rows = []
    for name, audio in (
        ("quiet", samples),
        ("noise 15 dB below", degrade.mix(samples, degrade.noise(len(samples), random), 15)),
    ):
        off = errors(audio, truth)
        within = (np.abs(off) <= TOLERANCE_SECONDS).all(axis=1).mean()
        rows.append([name, f"{len(off)} of {WORDS}", f"{within:.1%}", *np.percentile(np.abs(off), 95, axis=0).tolist()])
    print_table(
        ["background", "found", "start and end within 0.2 s", "start: 95th percentile, s", "end: the same"], rows
    )


if __name__ == "__main__":
    main()
