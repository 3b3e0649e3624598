import json
import os
import shutil
import signal
import subprocess
import threading

import pytest

import earmark
from earmark import EarmarkError, State
from earmark.indexing.options import IndexOptions
from earmark.indexing.watching import Watcher
from earmark.store.catalogue import Catalogue
from tests.processes import EARMARK
from tests.released import archive_of, names, put
from tests.sounds import greeting, join, silence, welcome, write


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def look(archive, inbox):
    """Lists the inbox at some time by a watcher's clock, and gives the names of the files that it then reports."""
    watcher = Watcher(Catalogue(archive.index), [inbox], IndexOptions(), 5)
    return lambda now: [name for update in watcher.look(now) for name in names(update, inbox)]


@pytest.fixture
def stop():
    """A watcher that waits for something that never comes is stopped, and so fails its test."""
    (timer := threading.Timer(120, (event := threading.Event()).set)).start()
    yield event
    timer.cancel()


def told(arrival):
    return [(hit.query, hit.file.name) for hit in arrival.hits]


def test_a_file_is_left_alone_for_as_long_as_it_is_being_copied(look, archive, inbox, tmp_path, encoded):
    whole = write(tmp_path / "a.wav", greeting()).read_bytes()
    (inbox / "b.wav.part").write_bytes(whole)
    for step in range(1, 5):
        (inbox / "a.wav").write_bytes(whole[: len(whole) * step // 4])
        assert look(10 * step) == look(10 * step + 4) == []
    assert (look(46), len(archive.find("message")), len(encoded)) == (["a.wav"], 1, 1)
    assert look(1000) == []


def test_a_copy_that_sets_size_and_time_beforehand_is_waited_for(look, inbox):
    path = write(inbox / "a.wav", silence(4))
    os.utime(path, (1, 1))
    look(0)
    changed = path.stat().st_ctime_ns
    while path.stat().st_ctime_ns == changed:
        os.utime(write(path, greeting()), (1, 1))
    assert (look(6), look(12)) == ([], ["a.wav"])


def test_a_failure_is_told_once_and_tried_again_ever_more_rarely(look, inbox, monkeypatch):
    (inbox / "a.wav").write_text("no sound")
    assert (look(0), look(5)) == ([], ["a.wav"])
    opened = []
    monkeypatch.setattr("earmark.indexing.pipeline.index_files", lambda *arguments: opened.append(arguments))
    assert [name for now in range(10, 3600, 10) for name in look(now)] == []
    assert 2 <= len(opened) <= 6


def test_a_watcher_follows_a_rename_and_outlasts_its_folder(look, inbox, tmp_path, encoded):
    archive = archive_of(tmp_path, lecture="in/a.opus", voicemail="in/b.opus")
    (inbox / "a.opus").rename(inbox / "c.opus")
    (inbox / "b.opus").unlink()
    assert (look(0), look(5)) == ([], ["c.opus"])
    inbox.rename(tmp_path / "away")
    assert look(10) == look(20) == []
    assert names(archive.status(), inbox) == ["b.opus", "c.opus"]
    put("voicemail", (tmp_path / "away").rename(inbox) / "d.opus")
    assert (look(30), look(35), encoded) == ([], ["d.opus"], [])


def test_alerts_come_once_for_each_new_recording_whoever_indexed_it(archive, inbox, stop):
    archive.add(write(inbox / "before.wav", 0.5 * greeting()))
    arrivals = archive.watch(inbox, terms={"mail": ["message"], "morning": []}, settle=0, stop=stop)
    path = write(inbox / "a.wav", join(greeting(), silence(25)))
    assert told(next(arrivals)) == [("mail", "a.wav")]
    write(path, join(greeting(), silence(25), welcome()))  # its copy had stalled
    assert told(next(arrivals)) == [("morning", "a.wav")]
    shutil.copy(path.rename(inbox / "b.wav"), inbox / "c.wav")
    assert (names(renamed := next(arrivals), inbox), renamed.hits) == (["b.wav", "c.wav"], ())
    earmark.Archive(archive.index).add(write(inbox / "d.wav", welcome()))
    assert told(next(arrivals)) == [("morning", "d.wav")]
    stop.set()
    assert list(arrivals) == []


def test_a_watcher_that_is_interrupted_still_tells_the_hits_in_what_it_has_finished(archive, inbox, stop):
    def interrupt(progress):
        if progress.step is earmark.Step.INDEXING and progress.done > 4:
            raise KeyboardInterrupt

    write(inbox / "a.wav", greeting())
    write(inbox / "b.wav", welcome())
    arrivals = archive.watch(inbox, terms="message", settle=0, stop=stop, progress=interrupt)
    assert told(next(arrivals)) == [("message", "a.wav")]
    with pytest.raises(KeyboardInterrupt):
        next(arrivals)


@pytest.mark.parametrize(
    ("folder", "options", "says"),
    [("no", {}, "no such file"), ("in", {"terms": "?"}, "nothing to pronounce"), ("in", {"limit": 1}, "leave out")],
)
def test_a_mistake_is_raised_before_any_watching(archive, inbox, folder, options, says):
    with pytest.raises(EarmarkError, match=says):
        archive.watch(inbox.with_name(folder), **options)


def test_the_command_prints_each_alert_at_once_and_stops_on_ctrl_c(archive, inbox, tmp_path):
    (tmp_path / "terms.txt").write_text("radio archive\nKawahara\n")
    with subprocess.Popen(
        [*EARMARK, "index", "in", "--watch", "-f", "terms.txt", "--json", "--settle", "0.2"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509 - a background job ignores it
    ) as process:
        (timer := threading.Timer(300, process.kill)).start()
        try:
            assert process.stderr.readline().startswith("Watching in")
            write(tmp_path / "a.wav", greeting()).rename(inbox / "a.wav")
            hit = json.loads(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGINT)
            rest, said = process.communicate()
            timer.cancel()
    assert (hit["query"], hit["file"], rest) == ("radio archive", "in/a.wav", "")
    assert (process.returncode, "Traceback" in said, archive.status().count(State.INDEXED)) == (130, False, 1)
