"""The other systems. `python -m benchmarks.peers NAME AUDIO TERMS` prints what one of them heard, as JSON."""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from earmark.cores import usable_cores
from earmark.media.windows import MediaReader
from earmark.records import FRAME_SECONDS, SAMPLE_RATE
from training import corpus

Heard = list[tuple[str, float, float, float]]
"""Text, start, end and confidence."""
Recogniser = Callable[[Path], Heard]


def parakeet() -> Recogniser:
    """Earmark's model and windows in `transformers`. One thread for each window is its fastest arrangement."""
    import torch
    from transformers import AutoModelForCTC, AutoProcessor

    from earmark.acoustic.model import REPOSITORY

    torch.set_num_threads(1)
    processor = AutoProcessor.from_pretrained(REPOSITORY)
    pieces = processor.tokenizer.convert_ids_to_tokens(range(processor.tokenizer.pad_token_id))
    model = AutoModelForCTC.from_pretrained(REPOSITORY).eval()

    def logits(samples: np.ndarray) -> torch.Tensor:
        with torch.inference_mode():
            return model(**processor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt").to(model.dtype)).logits[0]

    def seconds_in(dtype: torch.dtype) -> float:
        model.to(dtype)
        for _ in range(2):
            began = time.perf_counter()
            logits(np.random.default_rng(0).random(8 * SAMPLE_RATE, np.float32))
        return time.perf_counter() - began

    model.to(min((torch.float32, torch.bfloat16), key=seconds_in))

    def recognise(path: Path) -> Heard:
        words = []
        with MediaReader(path) as reader:
            for window in reader.windows():
                confidences, best = logits(window.tracks[0][0]).float().softmax(-1).max(-1)
                for frame, piece in enumerate(best.tolist()):
                    at = (window.start_frame + frame) * FRAME_SECONDS
                    if piece == len(pieces) or (frame and piece == best[frame - 1]):
                        continue
                    text, start, _, least = ("", at, at, 1.0) if pieces[piece][0] == "▁" or not words else words.pop()
                    words.append(
                        (
                            text + pieces[piece].strip("▁"),
                            start,
                            at + FRAME_SECONDS,
                            min(least, confidences[frame].item()),
                        )
                    )
        return words

    return recognise


def whisper_folder(size: str) -> Path:
    """OpenAI's weights, converted for faster-whisper."""
    folder = corpus.WORK / f"whisper-{size}"
    if not folder.exists():
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(f"openai/whisper-{size}", copy_files=["tokenizer.json"]).convert(
            str(folder), quantization="int8"
        )
    return folder


def whisper(size: str, threads: int = 1) -> Recogniser:
    """With the library's default decoding, in English, and with word times, which a hit needs."""
    from faster_whisper import WhisperModel

    workers = usable_cores() // threads
    model = WhisperModel(
        str(whisper_folder(size)), "cpu", compute_type="int8", cpu_threads=threads, num_workers=workers
    )

    def recognise(path: Path) -> Heard:
        segments, _ = model.transcribe(corpus.read_audio(path), language="en", word_timestamps=True)
        return [(word.word, word.start, word.end, word.probability) for part in segments for word in part.words]

    return recognise


def pocketsphinx(terms: Path, path: Path) -> Heard:
    """Its keyword search, with a loose threshold. A term that its dictionary lacks cannot be searched for."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, loglevel="FATAL")
    known = [term for term in terms.read_text().splitlines() if all(map(decoder.lookup_word, term.split()))]
    keywords = terms.with_name(f"{path.stem}.keywords")
    keywords.write_text("".join(f"{term} /1e-{min(40, 2 * len(term))}/\n" for term in known))
    decoder.add_kws("terms", str(keywords))
    decoder.activate_search("terms")
    decoder.start_utt()
    decoder.process_raw((corpus.read_audio(path).clip(-1, 1) * 32767).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()
    return [
        (found.word.strip(), found.start_frame / 100, found.end_frame / 100, found.prob)
        for found in decoder.seg() or []
    ]


def main() -> None:
    name, audio, terms = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    # The longest go first, so that no core is left idle for long at the end.
    paths = sorted(audio.iterdir(), key=lambda path: -path.stat().st_size)
    if name == "pocketsphinx":
        recognise, pool = partial(pocketsphinx, terms), ProcessPoolExecutor(usable_cores())
    else:
        threads = usable_cores() if len(paths) == 1 else 1
        recognise = parakeet() if name == "transformers" else whisper(name.removeprefix("whisper-"), threads)
        pool = ThreadPoolExecutor(usable_cores())
    began = time.perf_counter()
    heard = dict(zip((path.name for path in paths), pool.map(recognise, paths), strict=True))
    print(json.dumps({"seconds": time.perf_counter() - began, "heard": heard}))


if __name__ == "__main__":
    main()
