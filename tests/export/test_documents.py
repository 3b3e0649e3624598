"""Subtitles, annotations and tables, each read back by its usual library."""

import csv
import html
import io
from pathlib import Path

import av
import pympi
import pysubs2
import pytest
from praatio import textgrid

from earmark import EarmarkError, Entry, Export, State, Status, Word
from earmark.evaluation.references import read_reference
from earmark.export import documents, save
from tests.films import AWKWARD, hit
from tests.test_docs import blocks

FILE = Path("/offline") / f"{AWKWARD}.wav"
STATUS = Status((Entry(FILE, State.INDEXED, 4000),))
HITS = [hit(FILE, 3725.04, 3725.6, 'Müller, "Jo"'), hit(FILE, 0, 0.52, "O'Brien & <i>{\\b1}")]
EXPECTED = [(0, 0.52, HITS[1].query), (3725.04, 3725.6, HITS[0].query)]


def written(folder, form, records=HITS):
    (path,) = save(documents(records, form, STATUS), folder)
    return path


def test_subrip_shows_markup_as_text(tmp_path):
    cues = pysubs2.load(written(tmp_path, Export.SRT), keep_ssa_tags=False)
    assert [(cue.start / 1000, cue.end / 1000, cue.text.replace("\u2060", "")) for cue in cues] == EXPECTED
    assert "<i>" not in cues[0].text and "{\\" not in cues[0].text


def test_webvtt_escapes_markup(tmp_path):
    path = written(tmp_path, Export.VTT)
    assert [(cue.start / 1000, cue.end / 1000, html.unescape(cue.text)) for cue in pysubs2.load(path)] == EXPECTED
    assert "<i>" not in path.read_text()


@pytest.mark.parametrize("form", [Export.SRT, Export.VTT])
def test_text_cannot_add_a_cue(tmp_path, form):
    path = written(tmp_path, form, [hit(FILE, 1, 2, "a\n\n2\n00:00:05,000 --> 00:00:06,000\nb")])
    with av.open(f"file:{path}") as container:
        assert [float(packet.pts * packet.time_base) for packet in container.demux() if packet.size] == [1]
    assert len(pysubs2.load(path)) == 1


def test_a_transcript_is_set_in_cues_that_can_be_read(tmp_path):
    words = [Word("syllable", FILE, 0, None, n / 4 + (n > 20), (n + 1) / 4 + (n > 20), 0.9) for n in range(30)]
    cues = pysubs2.load(written(tmp_path, Export.SRT, words))
    assert [len(cue.plaintext.split()) for cue in cues] == [9, 9, 3, 9]
    assert (cues[2].end, cues[3].start) == (5250, 6250)
    assert all(len(cue.plaintext.splitlines()) <= 2 for cue in cues)


def test_audacity_labels(tmp_path):
    rows = [line.split("\t") for line in written(tmp_path, Export.AUDACITY).read_text().splitlines()]
    assert [(float(start), float(end), text) for start, end, text in rows] == EXPECTED


def test_a_textgrid_covers_the_recording(tmp_path):
    grid = textgrid.openTextgrid(written(tmp_path, Export.TEXTGRID), includeEmptyIntervals=True)
    assert grid.validate("error") and grid.maxTimestamp == 4000
    expected = [EXPECTED[0], (0.52, 3725.04, ""), EXPECTED[1], (3725.6, 4000, "")]
    assert list(map(tuple, grid.getTier("earmark").entries)) == expected


def test_an_eaf_links_its_recording(tmp_path):
    eaf = pympi.Eaf(written(tmp_path, Export.EAF))
    assert [(a / 1000, b / 1000, text) for a, b, text in eaf.get_annotation_data_for_tier("earmark")] == EXPECTED
    assert [(link["MEDIA_URL"], link["MIME_TYPE"]) for link in eaf.media_descriptors] == [
        (f"file://{FILE}", "audio/x-wav")
    ]


def test_overlapping_hits_and_other_channels_get_further_tiers(tmp_path):
    hits = [
        hit(FILE, 1, 2, "a"),
        hit(FILE, 1.5, 3, "b", accepted=False),
        hit(FILE, 2, 4, "c"),
        hit(FILE, 1, 2, channel=1),
    ]
    grid = textgrid.openTextgrid(written(tmp_path, Export.TEXTGRID, hits), includeEmptyIntervals=False)
    assert {tier.name: [entry.label for entry in tier.entries] for tier in grid.tiers} == {
        "earmark": ["a", "c"],
        "earmark-2": ["b?"],
        "earmark channel 1": ["beep"],
    }


def test_ctm_has_one_token_for_each_field(tmp_path):
    path = written(tmp_path, Export.CTM, [*HITS, hit(Path("/;;a b.wav"), 1, 2, "x ;;y", channel=1)])
    assert {len(line.split()) for line in path.read_text().splitlines()} == {6}
    assert [(said.start, said.end, said.text) for said in read_reference(path)] == [
        *((start, end, text.replace(" ", "_")) for start, end, text in EXPECTED),
        (1, 2, "x_y"),
    ]


def rows_of(records):
    (content,) = documents(records, Export.CSV, STATUS).values()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_csv_keeps_the_order_and_the_names():
    assert [(row["query"], row["file"], float(row["start"]), float(row["end"])) for row in rows_of(HITS)] == [
        (one.query, str(FILE), one.start, one.end) for one in HITS
    ]
    assert rows_of([Word("hello", FILE, 0, 1, 1.0, 2.0, 0.5)])[0]["confidence"] == "0.5"


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+1", "@SUM(1)", "\t=1", "\r=1", " =1", "\uff1d1"])
def test_a_spreadsheet_is_given_no_formula(formula):
    (row,) = rows_of([hit(Path(formula), 1, 2, formula, text=formula)])
    assert [row[column][0] for column in ("query", "file", "text")] == ["'"] * 3


@pytest.mark.parametrize("form", Export)
def test_any_name_gives_safe_and_distinct_files(form):
    names = ["a/talk.wav", "b/Talk.mp3", "b/talk.wav", "b-talk.wav", "con.wav", "-rf.wav", "...wav", "\udcff\n.wav"]
    files = documents([hit(Path("/", name), 1, 2, "\0\udcff") for name in [*names, "é" * 125]], form, STATUS)
    assert len({name.casefold() for name in files}) == len(files) in (1, len(names) + 1)
    for name, content in files.items():
        assert name.isprintable() and name[0] not in ".-" and "/" not in name and len(name.encode()) < 200
        assert "\0" not in content.decode() and not name.startswith("con.")


def test_no_records_give_an_empty_table_and_no_other_file():
    assert {form for form in Export if documents([], form, STATUS)} == {Export.CSV, Export.CTM}


def test_the_manual_s_example_runs(talks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EARMARK_INDEX", str(talks.index))
    exec(blocks("docs/exports.md", "python")[0], {})
    assert sorted(path.name for path in Path("out").iterdir()) == ["earmark.fcpxml", "kawahara.mp3"]


def test_saving_replaces_nothing(tmp_path):
    (tmp_path / "talk.srt").write_text("mine")
    (tmp_path / "talk-2.srt").symlink_to(tmp_path / "elsewhere")
    assert save({"talk.srt": b"new"}, tmp_path) == [tmp_path / "talk-3.srt"]
    assert (tmp_path / "talk.srt").read_text() == "mine" and not (tmp_path / "elsewhere").exists()
    with pytest.raises(EarmarkError, match="this is a file; name a folder"):
        save({"a.srt": b""}, tmp_path / "talk.srt")
