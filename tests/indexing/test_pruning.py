import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import UNPRIVILEGED, rows, run
from tests.released import archive_of, names, put
from training.corpus import ROOT

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def held(tmp_path):
    return archive_of(tmp_path, lecture="talks/2026/lecture.opus", voicemail="talks/voicemail.opus")


def stored(archive):
    return b"".join(path.read_bytes() for path in archive.index.iterdir())


def test_pruning_says_what_it_removes_and_erases_it(held, tmp_path):
    fingerprint = f"{(tmp_path / 'talks/2026/lecture.opus').stat().st_size}-".encode()
    shutil.rmtree(tmp_path / "talks" / "2026")
    held.add(tmp_path)
    assert (len(held.find("Cambridge")), fingerprint in stored(held)) == (1, True)
    done = run(tmp_path, "index", "--prune", "talks")
    assert (done.returncode, done.stdout.split()) == (0, ["removed", "0:27.7", "talks/2026/lecture.opus"])
    assert (len(held.find("Cambridge")), len(held.find("roaming"))) == (0, 1)
    assert [trace for trace in (fingerprint, b"lecture.opus") if trace in stored(held)] == []


def test_pruning_keeps_what_has_moved_and_what_is_outside_its_paths(held, tmp_path):
    (tmp_path / "talks/2026/lecture.opus").rename(tmp_path / "talks/2026/renamed.opus")
    (tmp_path / "talks/voicemail.opus").unlink()
    assert held.prune(tmp_path / "talks" / "2026").removed.entries == ()
    assert names(held.status(), tmp_path) == ["talks/2026/renamed.opus", "talks/voicemail.opus"]
    assert names(held.prune(tmp_path / "talks/voicemail.opus").removed, tmp_path) == ["talks/voicemail.opus"]


@pytest.mark.parametrize("leave", [os.mkdir, lambda path: path.symlink_to("nowhere"), lambda _: None])
def test_a_folder_that_may_be_only_away_is_spared_unless_forced(held, tmp_path, leave):
    shutil.rmtree(tmp_path / "talks")
    leave(tmp_path / "talks")
    pruning = held.prune(tmp_path / "talks")
    assert (len(pruning.removed.entries), len(pruning.spared.entries), len(held.find("roaming"))) == (0, 2, 1)
    assert len(held.prune(tmp_path / "talks", force=True).removed.entries) == 2
    assert (held.status().entries, list(held.index.glob("*.segment"))) == ((), [])


def test_a_folder_that_cannot_be_read_is_spared_and_the_way_to_force_it_is_told(held, tmp_path):
    (tmp_path / "talks" / "2026").chmod(0)
    done = run(tmp_path, "index", "--prune", "--json", "talks", prefix=UNPRIVILEGED)
    assert (rows(done.stdout), "--prune --force talks/2026`" in done.stderr) == ([], True)
    assert len(held.find("Cambridge")) == 1


def with_real_drives(folder):
    """Two cards take turns at a mount point that is made and removed with them, as on a desktop."""
    port = folder / "media" / "card"

    def mount(*arguments):
        arguments[-1].mkdir(parents=True)
        subprocess.run(["mount", *arguments], check=True)

    def eject(path):
        subprocess.run(["umount", path], check=True)
        path.rmdir()

    for card in "ab":
        mount("-t", "tmpfs", "none", folder / f".{card}")
    (folder / "media" / "other").mkdir(parents=True)
    mount("--bind", folder / ".a", port)
    archive = archive_of(folder, lecture="media/card/1.opus", voicemail="media/card/2.opus")
    both = ["media/card/1.opus", "media/card/2.opus"]

    eject(port)
    assert names(archive.prune(folder / "media").spared, folder) == both
    mount("--bind", folder / ".b", port)
    archive.add(put("voicemail", port / "3.opus"), put("voicemail", port / "4.opus"))
    (port / "4.opus").unlink()
    pruning = archive.prune(port)
    assert (names(pruning.removed, folder), names(pruning.spared, folder)) == (["media/card/4.opus"], both)

    eject(port)
    mount("--bind", folder / ".a", folder / "media" / "elsewhere")
    archive.add(folder / "media")
    assert names(archive.status(), folder) == ["media/card/3.opus", "media/elsewhere/1.opus", "media/elsewhere/2.opus"]


def test_a_drive_is_told_from_its_absence_and_from_another_in_its_place(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"], check=False).returncode:
        pytest.skip("this system lets no process have mounts of its own")
    subprocess.run([*OWN_MOUNTS, sys.executable, "-m", "tests.indexing.test_pruning", tmp_path], cwd=ROOT, check=True)


if __name__ == "__main__":
    with_real_drives(Path(sys.argv[1]))
