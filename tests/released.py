"""The indexes that releases wrote, of the two sample recordings. Copies of those are relinked, and need no model."""

import shutil

import earmark
from tests.sounds import EXAMPLES
from training.corpus import ROOT


def released_index(folder, version=1):
    """The recordings themselves are absent."""
    return shutil.copytree(ROOT / "tests" / "data" / f"index-format-{version}", folder / ".earmark")


def put(sample, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy2(EXAMPLES / f"{sample}.opus", path)


def archive_of(folder, **paths):
    """It has each sample at the path that is given for it, and nowhere else."""
    archive = earmark.Archive(released_index(folder))
    archive.add(*(put(sample, folder / path) for sample, path in paths.items()))
    archive.prune(folder, force=True)
    return archive


def names(status, folder):
    return [entry.file.relative_to(folder).as_posix() for entry in status.entries]
