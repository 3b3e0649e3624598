import json
import shutil

import pysubs2
import pytest
from praatio import textgrid
from typer.testing import CliRunner

from earmark.cli.app import make_app
from tests.processes import rows, run
from training.corpus import read_audio


@pytest.fixture
def earmark(samples, talks, tmp_path, monkeypatch):
    """The program in this process, in an empty folder, on the samples' index."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EARMARK_INDEX", str(talks.index))
    return lambda *arguments, **options: CliRunner().invoke(make_app(), list(map(str, arguments)), **options)


def test_one_document_is_printed_and_several_need_a_folder(earmark, tmp_path):
    hits = rows(earmark("find", "Kawahara", "--json").stdout)
    cues = pysubs2.SSAFile.from_string(earmark("find", "Kawahara", "--format", "SRT").stdout)
    assert [(cue.start / 1000, cue.end / 1000) for cue in cues] == [(hit["start"], hit["end"]) for hit in hits]
    both = ("find", "-e", "Kawahara", "-e", "NASA", "--format", "audacity")
    refused = earmark(*both)
    assert (refused.exit_code, refused.stdout) == (2, "") and "give --output DIR" in refused.stderr
    assert earmark(*both, "-o", "out").stdout.split() == ["out/lecture.txt", "out/voicemail.txt"]
    assert (tmp_path / "out" / "voicemail.txt").read_text().endswith("\tNASA\n")
    assert earmark("find", "xylophone", "--format", "edl", "-o", "none").exit_code == 1


def test_a_transcript_keeps_every_word_on_one_tier(earmark, samples):
    for phones in ([], ["--phones"]):
        asked = ("transcript", samples / "lecture.opus", *phones)
        (path,) = earmark(*asked, "--format", "textgrid", "-o", ".").stdout.split()
        (tier,) = textgrid.openTextgrid(path, includeEmptyIntervals=False).tiers
        words = rows(earmark(*asked, "--json").stdout)
        assert list(map(tuple, tier.entries)) == [(word["start"], word["end"], word["text"]) for word in words]


def test_examples_on_a_tier_are_found_again_and_added_to_a_copy(earmark, talks, tmp_path):
    first, second = talks.find("Kawahara")
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("names", [(1, 1.05, "blip"), (first.start, first.end, "川原")], 0, 30))
    grid.save(tmp_path / "lecture.TextGrid", "short_textgrid", includeBlankSpaces=True)
    done = earmark("like", "lecture.TextGrid", "--top", 2, "--add-to", "lecture.TextGrid")
    assert done.stdout == "lecture-earmark.TextGrid\n" and "left out 1 example, such as blip" in done.stderr
    copy = textgrid.openTextgrid(done.stdout.strip(), includeEmptyIntervals=False)
    assert copy.tiers[0] == grid.tiers[0]
    assert [(entry.label, entry.start) for entry in copy.getTier("earmark").entries] == [
        ("川原", pytest.approx(hit.start, abs=0.2)) for hit in (first, second)
    ]
    elsewhere = earmark("find", "NASA", "-g", "voicemail.*", "--add-to", "lecture.TextGrid")
    assert elsewhere.exit_code == 2 and "--recording" in elsewhere.stderr


def test_hits_are_piped_into_clips_and_a_reel(earmark, tmp_path):
    hits = earmark("find", "-e", "Kawahara", "-e", "NASA", "--json").stdout
    done = run(tmp_path, "clip", input=hits)
    assert done.stdout.split()[0] == "clips/001-Kawahara-lecture-0m13s.wav" and len(done.stdout.split()) == 3
    *_, last = rows(earmark("clip", "--reel", "all.flac", "--json", input=hits).stdout)
    seconds = len(read_audio(tmp_path / "all.flac")) / 16_000
    assert last["query"] == "NASA" and seconds == pytest.approx(last["at"] + last["end"] - last["start"], abs=0.01)
    assert earmark("clip", input="").exit_code == 1
    missing = earmark("clip", input='{"file": "gone.wav", "start": 1, "end": 2}\n' * 2)
    assert (missing.exit_code, missing.stderr.count("\n")) == (2, 1)


def test_a_full_disk_leaves_no_broken_reel(samples, tmp_path):
    hit = json.dumps({"file": str(samples / "lecture.opus"), "start": 1, "end": 20})
    done = run(tmp_path, "clip", "--reel", "all.wav", input=hit, prefix=["prlimit", "--fsize=500000"])
    assert (done.returncode, done.stderr) == (2, "earmark: all.wav: cannot be written: File too large\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("find a --format docx", "choose one of text, json, kwslist, csv"),
        ("like a.wav --format kwslist", "choose one of text, json, csv"),
        ("find a --format csv --json", "choose one"),
        ("find a --format csv -c", "choose one"),
        ("find a -o out", "--output needs"),
        ("find a --format csv -o hits.csv", "name a folder"),
        ("find a --add-to a.eaf --format srt", "leave out --format"),
        ("find a --add-to a.eaf", "a.eaf: cannot be read"),
        ("like a.wav --tier words", "only from .eaf and .TextGrid"),
        ("clip -o all.mp4", "give --reel"),
        ("clip --format avi", "one of wav, flac"),
        ("clip talk.opus", "talk.opus: not hits"),
    ],
)
def test_a_mistake_gets_one_line(earmark, samples, tmp_path, arguments, cause):
    shutil.copy(samples / "lecture.opus", tmp_path / "talk.opus")
    done = earmark(*arguments.split(), input='{"file": "talk.opus", "start": 1, "end": 2}')
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["talk.opus"]
