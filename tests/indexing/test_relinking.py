import os
import shutil

import av
import pytest

import earmark
from earmark import State
from earmark.indexing import relinking
from tests.processes import run
from tests.released import archive_of, names, put, released_index
from tests.sounds import greeting, write


@pytest.fixture
def held(archive, tmp_path):
    return archive_of(tmp_path, lecture="old/a/lecture.opus", voicemail="old/voicemail.opus")


@pytest.fixture
def hashed(monkeypatch):
    files, fingerprint = [], relinking.fingerprint
    monkeypatch.setattr(relinking, "fingerprint", lambda file, stamp: files.append(file) or fingerprint(file, stamp))
    return files


def test_a_moved_archive_is_relinked_from_a_few_of_its_files(held, tmp_path, hashed, monkeypatch):
    for number in range(60):
        put("voicemail", tmp_path / "old" / "copies" / f"{number}.opus")
    (tmp_path / "old" / "empty.mp3").touch()
    held.add(tmp_path / "old")
    before, _ = names(held.status(), tmp_path / "old"), hashed.clear()
    (tmp_path / "old").rename(tmp_path / "new")
    opened, av_open = [], av.open
    monkeypatch.setattr("av.open", lambda *arguments, **more: opened.append(arguments) or av_open(*arguments, **more))
    assert len(held.add(tmp_path / "new").recognised) == 62
    assert names(held.status(), tmp_path / "new") == before
    assert (0 < len(hashed) <= 8, opened) == (True, [])


def test_an_archive_that_was_copied_without_its_times_and_deleted_is_relinked(held, tmp_path, encoded):
    shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copy)
    shutil.rmtree(tmp_path / "old")
    done = run(tmp_path, "index", "new")
    assert (done.returncode, done.stderr) == (0, "Relinked 2 files that .earmark has heard already.\n")
    assert names(held.status(), tmp_path) == ["new/a/lecture.opus", "new/voicemail.opus"]


def test_files_that_format_1_knew_are_relinked(tmp_path):
    archive = earmark.Archive(released_index(tmp_path))
    archive.add(put("lecture", tmp_path / "new" / "lecture.opus"))
    assert names(archive.status(), tmp_path) == ["new/lecture.opus", "voicemail.opus"]


def test_another_recording_with_the_same_name_size_and_time_is_not_taken_for_a_move(archive, tmp_path):
    first = write(tmp_path / "a" / "REC1.wav", greeting())
    archive.add(first)
    second = write(tmp_path / "b" / "REC1.wav", 0 * greeting())
    shutil.copystat(first, second)
    shutil.rmtree(first.parent)
    archive.add(second)
    assert [hit.file for hit in archive.find("message")] == [first]


@pytest.mark.parametrize("leave", [os.mkdir, lambda path: path.symlink_to("nowhere")])
def test_a_copy_does_not_displace_an_original_whose_drive_is_away(held, tmp_path, leave):
    (tmp_path / "old").rename(tmp_path / ".unplugged")
    leave(tmp_path / "old")
    changed = held.add(put("lecture", tmp_path / "copy.opus"))
    assert changed.away == (tmp_path / "old" / "a" / "lecture.opus",)
    assert names(held.status(), tmp_path) == ["copy.opus", "old/a/lecture.opus", "old/voicemail.opus"]


def test_a_file_that_is_moved_out_of_a_folder_and_leaves_it_empty_loses_its_old_name(held, tmp_path):
    held.add((tmp_path / "old" / "a" / "lecture.opus").rename(tmp_path / "done.opus"))
    assert names(held.status(), tmp_path) == ["done.opus", "old/voicemail.opus"]


def test_trying_a_failure_again_writes_nothing(held, tmp_path):
    (tmp_path / "empty.mp3").touch()
    held.add(tmp_path)
    before = (held.index / "catalogue.sqlite").read_bytes()
    assert held.add(tmp_path).count(State.FAILED) == 1
    assert (held.index / "catalogue.sqlite").read_bytes() == before


def test_a_file_that_is_unreadable_for_a_while_is_not_searched_and_not_indexed_again(held, tmp_path, encoded):
    (path := tmp_path / "old" / "voicemail.opus").write_bytes(b"")
    assert held.add(tmp_path).count(State.FAILED) == 1
    assert held.find("roaming") == []
    path.unlink()
    held.add(tmp_path)
    held.add(put("voicemail", path))
    assert (len(held.find("roaming")), encoded) == (1, [])
