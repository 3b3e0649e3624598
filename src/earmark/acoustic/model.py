"""Finds the built model in the user's cache, fetching and building it the first time."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from earmark.errors import ModelError
from earmark.records import Progress, Step

REPOSITORY = "nvidia/parakeet-ctc-0.6b"
REVISION = "ad09ba1cc62743fbc9814de5d2016fca9096485a"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Our tuning and calibration fit these weights and no others.
_WEIGHTS_SHA256 = "a1f5b1d2bc66d4a812a1c8ea48a9aa8678f863e1bd3ecbec3c75abd720897fda"
# Raise this with any change to what `graph.py` writes, so that caches are built again.
_GRAPH_VERSION = 3


@dataclass(frozen=True)
class Model:
    checkpoint: Path | None
    """A local copy of the model's repository. Without one it is downloaded."""
    tuning: Path | None
    """Without it the graph is the plain int8 model, the baseline that benchmarks compare with."""
    batched: bool = False
    """Whether it is the graph for a GPU."""

    @property
    def fingerprint(self) -> str:
        """The two graphs share it, since what they write can be mixed."""
        tuning = self.tuning.read_bytes() if self.tuning else b""
        return hashlib.sha256(f"{_WEIGHTS_SHA256} {_GRAPH_VERSION}".encode() + tuning).hexdigest()[:16]

    def prepare(self, report: Callable[[Progress], None]) -> Path:
        """The folder that an `Encoder` loads. Once it exists, nothing here touches the network."""
        if self.checkpoint and (missing := [name for name in _FILES if not (self.checkpoint / name).is_file()]):
            raise ModelError(f"{self.checkpoint}: no {missing[0]} there; give a folder with a copy of {REPOSITORY}")
        cache = Path(os.environ.get("EARMARK_CACHE") or user_cache_path("earmark", appauthor=False))
        folder = cache / f"{'batched' if self.batched else 'encoder'}-{self.fingerprint}"
        if folder.is_dir():
            return folder
        draft = folder.with_suffix(".draft")
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "build.lock"):
                if not folder.is_dir():
                    shutil.rmtree(draft, ignore_errors=True)
                    if not self.checkpoint:
                        report(Progress(Step.DOWNLOADING))
                    self._build(self.checkpoint or download(), draft, report)
                    draft.rename(folder)
        except OSError as error:
            shutil.rmtree(draft, ignore_errors=True)
            raise ModelError(
                f"{cache}: cannot build the model: {error.strerror}; set EARMARK_CACHE to move it"
            ) from error
        return folder

    def _build(self, checkpoint: Path, folder: Path, report: Callable[[Progress], None]) -> None:
        from earmark.acoustic.graph import build_graph  # noqa: PLC0415 - needed once, and slow to import

        report(Progress(Step.BUILDING))
        with (checkpoint / "model.safetensors").open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != _WEIGHTS_SHA256:
                raise ModelError(f"{file.name}: not the weights of {REPOSITORY}, or damaged; fetch the file again")
        folder.mkdir()
        tuning = {name: row.astype(np.float32) for name, row in np.load(self.tuning).items()} if self.tuning else {}
        try:
            vocabulary = json.loads((checkpoint / "tokenizer.json").read_bytes())["model"]["vocab"]
            build_graph(
                checkpoint,
                folder / "encoder.onnx",
                tuning,
                lambda *done: report(Progress(Step.BUILDING, *done)),
                batched=self.batched,
            )
        except (ValueError, KeyError) as error:
            raise ModelError(f"{checkpoint}: its JSON files are not those of {REPOSITORY}; fetch them again") from error
        # The blank follows the tokenizer's pieces, and spells nothing.
        pieces = [piece.replace("▁", " ") for piece in sorted(vocabulary, key=vocabulary.get)] + [""]
        (folder / "pieces.json").write_text(json.dumps(pieces), "utf-8")
        for path in folder.iterdir():
            with path.open("r+b") as written:
                os.fsync(written.fileno())


def download() -> Path:
    """The checkpoint's folder in the Hugging Face cache. The hub's client draws the progress bar."""
    from huggingface_hub import hf_hub_download  # noqa: PLC0415 - needed once, and slow to import

    try:
        paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in _FILES]
    except Exception as error:  # the client lets its HTTP library's own errors through
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise ModelError(f"cannot download {REPOSITORY}: {cause}; go online once, or use --model DIR") from error
    return Path(paths[0]).parent
