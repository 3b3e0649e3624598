import shutil
import sqlite3
from contextlib import closing

import pytest

import earmark
from earmark import State
from earmark.errors import StoreError
from tests.processes import UNPRIVILEGED, rows, run
from tests.released import archive_of, names, put
from tests.sounds import greeting, welcome, write


@pytest.fixture
def held(archive, tmp_path):
    """The samples in one segment, and a small file in another."""
    held = archive_of(tmp_path, lecture="lecture.opus", voicemail="voicemail.opus")
    held.add(write(tmp_path / "a.wav", greeting()))
    return held


def small_segment(archive):
    return min(archive.index.glob("*.segment"), key=lambda path: path.stat().st_size)


def flip(path, place=100):
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.write_bytes(data)


def lock(archive):
    for path in [*archive.index.iterdir(), archive.index]:
        path.chmod(0o500)


@pytest.mark.parametrize("spoil", [flip, lambda path: path.unlink()])
def test_a_check_names_the_recordings_of_a_damaged_segment_and_just_those_are_rebuilt(held, tmp_path, encoded, spoil):
    before = held.find("message")
    spoil(segment := small_segment(held))
    with pytest.raises(StoreError, match="status --check"):
        earmark.Archive(held.index).find("message")
    done = run(tmp_path, "status", "--check", "--json")
    assert (done.returncode, [row["recordings"] for row in rows(done.stdout)]) == (2, [["a.wav"]])
    assert [hit.file.name for hit in held.find("message")] == ["voicemail.opus"]
    assert names(held.add(tmp_path), tmp_path) == ["a.wav"]
    assert (len(encoded), held.find("message"), held.check(), segment.exists()) == (1, before, [], False)


def test_a_damaged_segment_is_kept_while_its_media_are_away_and_may_be_restored(held, tmp_path):
    sound = (segment := small_segment(held)).read_bytes()
    flip(segment)
    (tmp_path / "a.wav").unlink()
    held.check()
    held.add(write(tmp_path / "b.wav", welcome()), tmp_path)
    assert (segment.exists(), held.status().count(State.PENDING)) == (True, 1)
    segment.write_bytes(sound)
    assert (held.check(), len(held.find("message"))) == ([], 2)


def test_indexing_rebuilds_a_damaged_segment_that_it_meets_in_a_merge(held, tmp_path):
    flip(small_segment(held))
    write(tmp_path / "b.wav", welcome())
    assert names(held.add(tmp_path), tmp_path) == ["a.wav", "b.wav"]
    assert (len(held.find("message")), held.check()) == (2, [])


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_lost_catalogue_costs_no_segment_and_is_restored(held, tmp_path, spoil):
    before, segments = held.find("message"), set(held.index.glob("*.segment"))
    spoil(held.index / "catalogue.sqlite")
    for attempt in (held.status, lambda: held.add(tmp_path), lambda: held.prune(tmp_path)):
        with pytest.raises(StoreError, match="catalogue is damaged"):
            attempt()
    done = run(tmp_path, "status", "--check")
    assert (done.returncode, done.stdout.split()[0]) == (0, "mended")
    assert (held.find("message"), set(held.index.glob("*.segment"))) == (before, segments)


def test_a_spare_that_is_out_of_date_is_made_up_for_by_indexing(held, tmp_path):
    old = (held.index / "spare.sqlite").read_bytes()
    held.add(write(tmp_path / "b.wav", welcome()))
    before = held.transcript()
    (held.index / "spare.sqlite").write_bytes(old)
    flip(held.index / "catalogue.sqlite", 0)
    held.check()
    held.add(tmp_path)
    assert (held.transcript(), held.check()) == (before, [])


def test_a_value_that_sqlite_finds_nothing_wrong_with_is_refused_by_readers_and_writers(tmp_path):
    archive = archive_of(tmp_path, lecture="lecture.opus")
    (archive.index / "spare.sqlite").unlink()
    with closing(sqlite3.connect(archive.index / "catalogue.sqlite", autocommit=True)) as database:
        database.execute("UPDATE parts SET recording = recording || 'x'")
    with pytest.raises(StoreError, match="checksum of its parts"):
        archive.find("Cambridge")
    with pytest.raises(StoreError, match="checksum of its parts"):
        archive.prune(tmp_path)
    with pytest.raises(StoreError, match="no sound spare"):
        archive.check()


def test_a_newer_index_is_refused_and_left_as_it_is(tmp_path):
    archive = archive_of(tmp_path, lecture="lecture.opus")
    with closing(sqlite3.connect(path := archive.index / "catalogue.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for attempt in (archive.check, archive.status, lambda: archive.add(tmp_path), lambda: archive.watch(tmp_path)):
        with pytest.raises(StoreError, match="newer Earmark, in format 99"):
            attempt()
    assert path.read_bytes() == before


def test_a_read_only_index_is_checked_and_searched_though_its_folder_has_changed(tmp_path):
    archive = archive_of(tmp_path, lecture="lecture.opus")
    put("voicemail", tmp_path / "new.opus")
    lock(archive)
    found = run(tmp_path, "find", "-c", "Cambridge", ".", prefix=UNPRIVILEGED)
    assert (found.returncode, found.stdout, "new.opus" in found.stderr) == (0, "lecture.opus:1\n", True)
    indexed = run(tmp_path, "index", ".", prefix=UNPRIVILEGED)
    assert (indexed.returncode, "read-only" in indexed.stderr) == (2, True)
    assert run(tmp_path, "status", "--check", prefix=UNPRIVILEGED).returncode == 0


def test_damaged_postings_that_cannot_be_replaced_are_built_in_memory(tmp_path, monkeypatch):
    archive = archive_of(tmp_path, lecture="lecture.opus")
    monkeypatch.setattr("earmark.search.searcher._SCANNED_SECONDS", 0)
    before = archive.find("Cambridge")
    flip(postings := next(archive.index.glob("*.postings-*")))
    spoiled = postings.read_bytes()

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.replace", refuse)
    assert (earmark.Archive(archive.index).find("Cambridge"), postings.read_bytes()) == (before, spoiled)
    assert [(damage.file, damage.mended) for damage in archive.check()] == [(postings, True)]


def test_a_segment_that_is_cut_short_under_an_open_archive_is_an_error(tmp_path):
    archive = archive_of(tmp_path, lecture="lecture.opus")
    before, segment = archive.find("Cambridge"), small_segment(archive)
    backup = shutil.copy(segment, tmp_path / "backup")
    segment.write_bytes(b"")
    with pytest.raises(StoreError, match="damaged"):
        archive.find("Cambridge")
    shutil.copy(backup, segment)
    assert archive.find("Cambridge") == before
