import os
import pty
import re
import shutil
import subprocess
import sys

import pytest

from tests.processes import EARMARK, rows, run
from tests.sounds import greeting, write
from training.corpus import ROOT


def on_a_terminal(folder, *arguments, **settings):
    """What the command draws when both of its streams are a terminal."""
    screen, device = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"} | settings
    drawn = b""
    with subprocess.Popen([*EARMARK, *arguments], cwd=folder, stdout=device, stderr=device, env=environment):
        os.close(device)
        with open(screen, "rb", buffering=0) as reader, pytest.raises(OSError, match="Input/output"):
            while True:  # Linux ends a terminal's output with an error
                drawn += reader.read(4096)
    return drawn.decode()


def test_hits_are_grouped_by_file_with_time_score_and_context(samples):
    done = run(samples, "find", "-e", "NASA", "-e", "Cambridge")
    hit = r" +0:\d\d\.\d  [01]\.\d\d  {0}: [a-z' ]+ \[{1}\] [a-z' ]+\n"
    expected = f"lecture.opus\n{hit.format('Cambridge', 'cambridge')}\nvoicemail.opus\n{hit.format('NASA', 'nasa')}"
    assert re.fullmatch(expected, done.stdout)
    assert (done.returncode, done.stderr) == (0, "")


def test_files_and_counts(samples):
    assert run(samples, "find", "-l", "the").stdout == "lecture.opus\nvoicemail.opus\n"
    assert run(samples, "find", "-c", "Kawahara").stdout == "lecture.opus:2\n"


def test_a_list_is_counted_by_term_with_its_aliases_and_its_zeros(samples):
    listed = "Kawahara\nThe broadcaster\tBBC\tradio archive\nelephant\n"
    assert run(samples, "find", "-c", "-f", "-", input=listed).stdout == "Kawahara:2\nThe broadcaster:2\nelephant:0\n"
    assert rows(run(samples, "find", "-c", "--json", "-f", "-", input="elephant").stdout) == [
        {"query": "elephant", "count": 0}
    ]


def test_hits_are_narrowed_sorted_and_limited(samples):
    narrowed = ["the", "--near", "NASA", "--not", "roaming", "--within", 3, "-g", "v*", "--since", 1970]
    assert [int(hit["start"]) for hit in rows(run(samples, "find", *narrowed, "--json").stdout)] == [2, 4, 7]
    done = run(samples, "find", "Holtzapfel|NASA", "--sort", "score")
    assert re.findall(r"\w+\.opus", done.stdout) == ["voicemail.opus", "lecture.opus"]
    assert len(rows(run(samples, "find", "-e", "the", "-e", "to", "--limit", 2, "--all", "--json").stdout)) == 4


def test_json_has_the_documented_fields_and_a_file_that_opens_from_here(samples, tmp_path):
    (hit,) = rows(run(tmp_path, "find", "NASA", "--json", "--index", samples / ".earmark").stdout)
    assert hit.keys() >= {"query", "file", "track", "channel", "start", "end", "score", "accepted", "text"}
    assert (tmp_path / hit["file"]).samefile(samples / "voicemail.opus")


def test_the_index_is_found_upward_and_a_path_narrows_the_search(samples, tmp_path):
    (shutil.copytree(samples, tmp_path / "copy") / "inner").mkdir()
    assert run(tmp_path / "copy" / "inner", "find", "-l", "the", "../lecture.opus").stdout == "../lecture.opus\n"


def test_colour_on_a_terminal_unless_no_color(samples):
    assert "\x1b[1;31mnasa\x1b[0m" in on_a_terminal(samples, "find", "NASA")
    assert "\x1b" not in on_a_terminal(samples, "find", "NASA", NO_COLOR="1")


def test_indexing_shows_a_bar_on_a_terminal(tmp_path):
    write(tmp_path / "a.wav", greeting())
    assert re.search(r"Indexing into \.earmark.*100%", on_a_terminal(tmp_path, "index", "."))


def test_a_closed_pipe_ends_quietly(samples):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(samples, "find", "the", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_empty_result_says_what_was_searched(archive, tmp_path):
    shutil.copy(ROOT / "tests" / "data" / "german.opus", tmp_path)
    (tmp_path / "empty.mp3").touch()
    archive.add(tmp_path)
    done = run(tmp_path, "find", "Kawahara")
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r"Searched 0\.\d\d hours \(\d+ s\) in 1 file; 1 failed, 0 pending", done.stderr)
    assert "no weaker candidates" in done.stderr
    assert "does not sound like English" in done.stderr


def test_weaker_candidates_are_mentioned_and_shown_on_request(samples):
    strict = ["find", "Holtzapfel", "--min-score", 1]
    assert "--all shows 1 weaker candidate" in run(samples, *strict).stderr
    assert [hit["accepted"] for hit in rows(run(samples, *strict, "--all", "--json").stdout)] == [False]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["find"], "no term was given"),
        (["find", "東京", "."], "cannot pronounce '東'"),
        (["find", "word", "--language", "xx"], "'xx': no such language"),
        (["find", "--ipa", "7"], "'7' is not an IPA symbol"),
        (["find", "word", "--lexicon", "nowhere"], "nowhere: cannot be read"),
        (["like", "a.wav@2-1"], "must end after it starts"),
        (["find", "a|"], "| needs a term"),
        (["find", "word", "nowhere"], "nowhere: no such file or folder"),
        (["find", "-f", "nowhere"], "nowhere: cannot be read"),
        (["find", "word"], "no recordings are indexed there"),
        (["status"], "nothing is indexed there"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(tmp_path, arguments, cause):
    done = run(tmp_path, *arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, cause in line, list(tmp_path.iterdir())) == (2, True, [])


def test_paths_with_no_recording_are_an_error(tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    assert run(tmp_path, "find", "word", "notes.txt").stderr.endswith(
        "notes.txt: not a recording that FFmpeg can read\n"
    )
    assert run(tmp_path, "index", ".").stderr == "earmark: .: there are no recordings there\n"


def test_index_names_bad_files_and_status_lists_the_skipped(tmp_path):
    write(tmp_path / "a\x1b[2J.wav", greeting())
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "notes.txt").write_text("notes")
    done = run(tmp_path, "index", ".")
    assert (done.returncode, "empty.mp3: the file is empty" in done.stderr, "notes" in done.stderr) == (2, True, False)
    assert "notes.txt" not in run(tmp_path, "status").stdout
    listed = run(tmp_path, "status", "--all").stdout
    assert ("notes.txt" in listed, "a\\x1b[2J.wav" in listed) == (True, True)
    assert [row["state"] for row in rows(run(tmp_path, "status", "--json").stdout)] == ["indexed", "failed", "skipped"]


def test_any_letter_is_printed_in_any_locale(samples, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Zoë: " in run(samples, "find", "-e", "Zoë", "-e", "NASA").stdout


def test_transcript_prints_lines_or_words(samples):
    assert re.match(r"lecture.opus\n +0:00\.\d  good morning", run(samples, "transcript", "lecture.opus").stdout)
    first = rows(run(samples, "transcript", "lecture.opus", "--json").stdout)[0]
    assert (first["text"], first["start"] < first["end"]) == ("good", True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], {"numba", "numpy"}), (["find", "NASA", "."], {"onnxruntime", "av"})]
)
def test_a_command_loads_only_what_it_needs(samples, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *EARMARK[1:], *arguments]
    done = subprocess.run(command, cwd=samples, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert ("typer" in loaded, loaded & unwanted) == (True, set())
