import os
import shutil

import pytest

import earmark
from earmark import EarmarkError, State
from tests.processes import UNPRIVILEGED, run
from tests.sounds import greeting, welcome, write


def files_with(archive, term):
    return [hit.file.relative_to(archive.index.parent).as_posix() for hit in archive.find(term)]


@pytest.fixture
def talk(archive, tmp_path):
    path = write(tmp_path / "talks" / "a.wav", greeting())
    archive.add(tmp_path)
    return path


def test_indexing_does_not_change_the_media(archive, tmp_path):
    path = write(tmp_path / "a.wav", greeting())
    before = path.read_bytes(), path.stat().st_mtime_ns
    archive.add(path)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_unchanged_touched_moved_and_copied_files_are_not_encoded_again(archive, tmp_path, talk, encoded):
    assert archive.add(tmp_path).entries == ()
    os.utime(talk, (1, 1))
    archive.add(tmp_path)
    moved = talk.rename(tmp_path / "moved.wav")
    archive.add(tmp_path)
    assert files_with(archive, "message") == ["moved.wav"]
    shutil.copy(moved, tmp_path / "copy.wav")
    archive.add(tmp_path)
    assert files_with(archive, "message") == ["copy.wav", "moved.wav"]
    assert encoded == []


def test_a_changed_file_is_indexed_again_and_its_old_speech_erased(archive, talk):
    (old,) = archive.index.glob("*.segment")
    archive.add(write(talk, welcome()))
    assert (files_with(archive, "message"), files_with(archive, "morning")) == ([], ["talks/a.wav"])
    assert not old.exists()


def test_two_files_that_swap_names_are_not_encoded_again(archive, tmp_path, talk, encoded):
    other = write(talk.with_name("b.wav"), welcome())
    archive.add(tmp_path)
    spare = talk.rename(tmp_path / "spare")
    other.rename(talk)
    spare.rename(other)
    archive.add(tmp_path)
    assert (files_with(archive, "message"), len(encoded)) == (["talks/b.wav"], 1)


def test_offline_media_can_still_be_searched(archive, tmp_path, talk):
    shutil.rmtree(talk.parent)
    archive.add(tmp_path, talk.parent)
    assert len(archive.find("message", talk.parent)) == 1


def test_a_folder_and_its_index_move_together(tmp_path, talk, tmp_path_factory):
    there = shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere") / "drive")
    archive = earmark.Archive(there / ".earmark")
    assert archive.add(there).entries == ()
    assert [hit.file for hit in archive.find("message")] == [there / "talks" / "a.wav"]


def test_a_mended_file_is_indexed_and_a_deleted_failure_forgotten(archive, tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    assert archive.add(tmp_path).count(State.FAILED) == 2
    write(tmp_path / "a.wav", greeting())
    (tmp_path / "b.wav").unlink()
    archive.add(tmp_path)
    assert [entry.state for entry in archive.status().entries] == [State.INDEXED]


def test_hidden_files_loops_and_pipes_in_a_folder_are_passed_over(archive, tmp_path, talk):
    write(tmp_path / ".trash" / "b.wav", welcome())
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.wav")
    archive.add(tmp_path)
    assert [entry.file for entry in archive.status().entries] == [talk]


def test_a_missing_path_is_an_error_and_creates_no_index(archive, tmp_path):
    with pytest.raises(EarmarkError, match="tlaks: no such file or folder"):
        archive.add(tmp_path / "tlaks")
    assert not archive.index.exists()


def test_a_read_only_folder_has_its_index_elsewhere(tmp_path):
    write(tmp_path / "a.wav", greeting())
    write(tmp_path / "locked.wav", welcome()).chmod(0)
    tmp_path.chmod(0o555)
    first = run(tmp_path, "find", "message", ".", prefix=UNPRIVILEGED)
    (index,) = os.scandir(os.path.join(os.environ["XDG_DATA_HOME"], "earmark"))
    assert index.name in first.stderr
    assert "locked.wav: cannot be read: Permission denied" in first.stderr
    assert "[message]" in first.stdout
    assert run(tmp_path, "find", "message", prefix=UNPRIVILEGED).stdout == first.stdout


def test_a_read_only_index_can_be_searched_though_a_file_had_failed(archive, tmp_path, talk):
    (tmp_path / "empty.mp3").touch()
    archive.add(tmp_path)
    for path in [archive.index, *archive.index.iterdir()]:
        path.chmod(0o500)
    done = run(tmp_path, "find", "message", ".", prefix=UNPRIVILEGED)
    assert (done.returncode, "[message]" in done.stdout, "1 failed" in done.stderr) == (0, True, True)
