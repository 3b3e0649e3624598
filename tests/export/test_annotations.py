"""A linguist's own files: examples are taken from them, and hits are added to copies of them."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pympi
import pytest
from praatio import textgrid

from earmark import EarmarkError, Entry, State, Status
from earmark.export import Annotations, labelled_takes
from tests.films import hit
from tests.sounds import hiss, write

NOTHING = Status(())
WORDS = [(0.5, 1.25, "café"), (2, 2.5, 'say "ah"\nitem [2]: ! 7'), (3, 3.5, "cafe\u0301 ")]
TAKES = {"café": ["0.500-1.250", "3.000-3.500"], 'say "ah" item [2]: ! 7': ["2.000-2.500"]}


@pytest.fixture
def recording(tmp_path):
    return write(tmp_path / "story one.wav", hiss(1, 0.1))


def spans(path, status=NOTHING, **choice):
    takes = labelled_takes([Annotations(path)], status, **choice)
    return {label: [clip.rpartition("@")[2] for clip in clips] for label, clips in takes.items()}


def write_grid(path, form="long_textgrid", words=WORDS):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", words, 0, 10))
    grid.addTier(textgrid.PointTier("earmark", [(1, "H*")], 0, 10))
    grid.save(path, form, includeBlankSpaces=True)
    return path


def write_eaf(path, origin=0):
    eaf = pympi.Eaf()
    eaf.add_linked_file("file:///C:/field/story%20one.wav", "./story one.wav", "audio/x-wav", origin)
    eaf.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    eaf.add_linguistic_type("part", "Symbolic_Subdivision", timealignable=False)
    eaf.add_tier("words")
    eaf.add_tier("glosses", "gloss", "words")
    eaf.add_tier("morphs", "part", "words")
    for start, end, text in WORDS:
        eaf.add_annotation("words", round(start * 1000), round(end * 1000), text)
    eaf.add_ref_annotation("glosses", "words", 600, "coffee")
    for part in ("ca", "fé"):
        eaf.add_ref_annotation("morphs", "words", 600, part)
    eaf.to_file(path)
    return path


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_any_saved_textgrid_gives_the_same_examples(recording, form, encoding, newline):
    path = write_grid(recording.with_suffix(".TextGrid"), form)
    path.write_bytes(("\ufeff" * (encoding == "utf-16-be") + path.read_text()).replace("\n", newline).encode(encoding))
    assert spans(path) == TAKES


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_textgrid_s_copy_keeps_all_and_adds_a_tier(recording, form, encoding):
    path = write_grid(recording.with_suffix(".TextGrid"), form, WORDS[:1])
    original = textgrid.openTextgrid(path, includeEmptyIntervals=False)
    path.write_bytes(before := path.read_text().replace("\n", "\r\n").encode(encoding))
    hits = [hit(recording, 9.5, 10.04, 'ŋ "a"'), hit(Path("/other.wav"), 1, 2)]
    copy = Annotations(path).save_with(hits, NOTHING)
    grid = textgrid.openTextgrid(copy, includeEmptyIntervals=False)
    assert grid.tiers[:2] == original.tiers and grid.tierNames[2:] == ("earmark-2",)
    assert list(map(tuple, grid.tiers[2].entries)) == [(9.5, 10, 'ŋ "a"')]
    assert (path.read_bytes(), copy.name) == (before, "story one-earmark.TextGrid")
    assert spans(copy, tier="earmark-2") == {'ŋ "a"': ["9.500-10.000"]}


def test_a_textgrid_of_part_of_a_recording_loses_no_hit_silently(recording):
    with pytest.raises(EarmarkError, match="covers 0 to 10 s, and there are hits outside"):
        Annotations(write_grid(recording.with_suffix(".TextGrid"))).save_with([hit(recording, 11, 12)], NOTHING)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: text.index("item [2]:\n")], "it ends too soon"),
        (lambda text: text.replace("1.25", "1,25"), r":\d+: a time such as 1.25 was expected, not '1,25'"),
        (lambda text: text.replace("size = 2", "size = 1"), "more follows"),
        (lambda text: "ooBinaryFile\bTextGrid", "binary"),
        (lambda text: text.replace('"TextGrid"', '"Pitch"'), "not a TextGrid"),
    ],
)
def test_a_damaged_textgrid_is_refused(tmp_path, damage, cause):
    path = write_grid(tmp_path / "a.TextGrid")
    path.write_text(damage(path.read_text()))
    with pytest.raises(EarmarkError, match=cause):
        Annotations(path)


def test_elan_tiers_give_their_own_times_or_their_parent_s(recording, tmp_path):
    path = write_eaf(tmp_path / "notes.eaf")
    assert spans(path, tier="words") == TAKES
    assert spans(path, tier="words", labels=["cafe\u0301"]) == {"café": TAKES["café"]}
    assert labelled_takes([Annotations(path)], NOTHING, tier="glosses") == {"coffee": [f"{recording}@0.500-1.250"]}


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({}, "several tiers have labels; give --tier one of 'words', 'glosses'"),
        ({"tier": "Words"}, "there is no tier 'Words'"),
        ({"tier": "morphs"}, "no labelled stretch with times of its own"),
        ({"tier": "words", "labels": ["tea"]}, "'tea': it is not on the tier, which has 'café'"),
    ],
)
def test_a_wrong_choice_is_told_what_there_is(recording, tmp_path, choice, cause):
    with pytest.raises(EarmarkError, match=cause):
        spans(write_eaf(tmp_path / "notes.eaf"), **choice)


def test_an_eaf_s_copy_keeps_all_and_holds_from_its_own_folder(recording, tmp_path):
    path = write_eaf(tmp_path / "notes.eaf", origin=2000)
    unknown = '<!-- mine --><REF_LINK_SET LINK_SET_ID="s1" /></ANNOTATION_DOCUMENT>'
    path.write_text(path.read_text().replace("</ANNOTATION_DOCUMENT>", unknown))
    assert spans(path, tier="glosses") == {"coffee": ["2.500-3.250"]}
    copy = Annotations(path).save_with([hit(recording, 2.7, 3, "<é>")], NOTHING, tmp_path / "out")
    old, new = pympi.Eaf(path), pympi.Eaf(copy)
    assert new.get_annotation_data_for_tier("earmark") == [(700, 1000, "<é>")]
    for tier in old.get_tier_names():
        assert new.get_annotation_data_for_tier(tier) == old.get_annotation_data_for_tier(tier)
    assert new.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../story one.wav" and unknown in copy.read_text()
    ids = re.findall(r' (?:ANNOTATION|TIME_SLOT)_ID="(\w+)"', copy.read_text())
    assert len(ids) == len(set(ids))
    tags = list(dict.fromkeys(child.tag for child in ElementTree.parse(copy).getroot()))
    assert tags[:4] == ["HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE"]


def test_an_eaf_cannot_include_another_file(tmp_path):
    (tmp_path / "other.txt").write_text("other")
    path = write_eaf(tmp_path / "notes.eaf")
    body = path.read_text().partition("?>")[2].replace("coffee", "&other;")
    path.write_text(f'<!DOCTYPE a [<!ENTITY other SYSTEM "other.txt">]>{body}')
    with pytest.raises(EarmarkError, match="not well-formed"):
        Annotations(path)


def test_a_recording_elsewhere_is_found_in_the_index_if_its_name_is_unique(tmp_path):
    notes = Annotations(write_grid(tmp_path / "story.TextGrid"))
    entries = [Entry(Path(name), State.INDEXED, 10) for name in ("/a/Story.flac", "/a/other.wav", "/b/story.wav")]
    assert notes.recording(Status(tuple(entries[:2]))) == entries[0].file
    for status, cause in ((Status(tuple(entries)), "it may be of /a/Story.flac or"), (NOTHING, "no recording")):
        with pytest.raises(EarmarkError, match=f"{cause}.*--recording"):
            notes.recording(status)
