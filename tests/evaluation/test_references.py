import math
from pathlib import Path

import pytest

from earmark import EarmarkError
from earmark.evaluation.files import MAX_BYTES
from earmark.evaluation.recordings import Recordings
from earmark.evaluation.references import read_reference
from earmark.evaluation.said import Said
from earmark.evaluation.wording import Wording
from earmark.query.reading import Reading


@pytest.fixture
def read(tmp_path):
    def words(name, text):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        reference = Wording(read_reference(tmp_path / name), Reading()).words
        return [(Path(word.file).stem, word.start, word.end, word.text) for word in reference]

    return words


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.tsv", 'file\tstart\tend\ttext\tlabel\ntalk.wav\t61.5\t63\t"Hello, there\tgreeting\n'),
        ("x.TSV", "\ufeffMy talks\r\n\r\nText\tFile Name\tEnd (s)\tStart_Time\r\nhello there\ttalk\t1:03\t01:01,5\r\n"),
        ("x.csv", 'file;start;duration;text\n;;;\ntalk;61,5;1,5;"hello;\nthere"\n'),
        ("x.csv", "talk.wav, 61.5, 63, Hello, there\n"),
        ("talk.txt", "start|end|text\n0:01:01.5|63|hello there\n"),
        ("talk.srt", "\ufeff1\r\n00:01:01,500 --> 00:01:03,000\r\nANN: <i>Hello</i> [music]\r\n(laughs) there.\r\n"),
        ("talk.vtt", "WEBVTT\n\nNOTE not this\n\n01:01.500 --> 01:03.000 align:start\n<v Ann>Hello&nbsp;there\n"),
        (
            "talk.vtt",
            "WEBVTT\n\nintro\n01:01.500 --> 01:03.000\nHello there\n\nNOTE not this\n\nend\n01:04.000 --> 01:05.000\n",
        ),
    ],
)
def test_segments_are_the_same_however_they_are_saved(read, name, text):
    assert read(name, text) == [("talk", 61.5, 63, "hello"), ("talk", 61.5, 63, "there")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.ctm", ";; a comment\ntalk A 1.5 0.25 HELLO 0.9\r\n\ntalk\tA\t2\t1\t<unk>\n"),
        ("x.rttm", "SPEAKER talk 1 0 9 <NA> <NA> Ann <NA> <NA>\nLEXEME talk 1 1.5 0.25 Hello lex Ann <NA> <NA>\n"),
    ],
)
def test_timed_words_are_read(read, name, text):
    assert read(name, text) == [("talk", 1.5, 1.75, "hello")]


def test_a_row_without_times_is_a_whole_recording(read):
    assert read("x.tsv", "path\tsentence\nclip.mp3\tHello.\n") == [("clip", 0, math.inf, "hello")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.tsv", "file\tstart\tend\ttext\na\t1\t2\tfine\na\tsoon\t3\tno", r"x.tsv:3: 'soon' is not a number"),
        ("x.tsv", "file\tstart\tend\ttext\na\t5\t2\tword", "ends before it starts"),
        ("x.tsv", "file\tstart_ms\tend_ms\ttext\na\t1000\t2000\tword", "columns are not clear"),
        ("x.csv", "text,file,start,end\nwell, yes,a,1,2", "more cells than there are headings"),
        ("x.csv", 'file,start,end,text\na,1,2,"open\na,3,4,word', "check its quotes"),
        ("x.tsv", "file\tstart\tend\ttext".encode("utf-16"), "not UTF-8"),
        ("x.ctm", "a 1 0 1", "x.ctm:1: a CTM line has"),
        ("x.ctm", "a 1 -1 1 word", "not a time"),
        ("x.srt", "only prose", "no timed words"),
        ("x.mp3", "", "not a reference"),
    ],
)
def test_a_bad_reference_is_refused_with_its_cause(read, name, text, message):
    with pytest.raises(EarmarkError, match=message):
        read(name, text)


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "x.ctm").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(EarmarkError, match="256 MB at most"):
        read_reference(tmp_path / "x.ctm")


@pytest.mark.parametrize(
    ("term", "count"),
    [
        ("Zoe", 1),
        ("doctor Smith", 2),
        ("nineteen ninety five", 2),
        ("1995", 2),
        ("color|photograph", 2),
        ("photo*", 2),
        ("photo* in col*", 1),
        ("five doctor", 0),
    ],
)
def test_a_term_occurs_however_the_reference_writes_it(term, count):
    reference = [
        Said("a", 0, 5, "\u201cZoë!\u201d said Dr. Smith, in 1995."),
        Said("a", 9, 15, "Doctor Smith took a photograph, photos in colour: nineteen ninety-five"),
    ]
    assert len(Wording(reference, Reading()).occurrences(term)) == count


def test_a_name_finds_its_recording():
    files = [Path(name) for name in ("/a/talk.mp4", "/b/talk.mp4", "/a/v1.2.wav", "/a/Solo.wav")]
    named = Recordings(files).named
    assert [named(name) for name in ("/a/talk.en-GB", "b\\talk.wav", "v1.2", "SOLO", "other")] == [*files, None]
    with pytest.raises(EarmarkError, match="this may be"):
        named("talk")
