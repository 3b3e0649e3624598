"""The formats of video editors. OpenTimelineIO reads them back, in the Python that `EARMARK_OTIO_PYTHON` names."""

import json
import os
import subprocess
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import av
import pytest

from earmark import Entry, Export, State, Status
from earmark.export import documents, save
from earmark.export.timecode import Clock
from earmark.media.probe import standard_rate
from tests.films import AWKWARD, NTSC, Film, hit
from tests.sounds import Coding, hiss, write

UNINDEXED = Status(())
FILMS = {
    "29.97 drop-frame": (Film(timecode="00:59:55;00"), 107_742),
    "29.97": (Film(timecode="00:59:55:00"), 107_850),
    "23.976": (Film(Fraction(24000, 1001), timecode="10:00:00:00"), 864_000),
    "25": (Film(Fraction(25), timecode="10:00:00:00"), 900_000),
}


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    return {name: film.write(tmp_path_factory.mktemp("film") / f"{AWKWARD}.mov") for name, (film, _) in FILMS.items()}


@pytest.fixture
def read_back(tmp_path):
    if not (python := os.environ.get("EARMARK_OTIO_PYTHON")):
        pytest.skip("EARMARK_OTIO_PYTHON names no Python with OpenTimelineIO; .ci/run makes one")

    def read(files, rate):
        (path,) = save(files, tmp_path)
        command = [python, "-I", Path(__file__).with_name("otio_reader.py"), path, str(float(rate))]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    return read


def two_hits(path, rate):
    """On frames 60 to 74 and 200 to 209."""
    return [hit(path, float(60.2 / rate), float(74.9 / rate), AWKWARD), hit(path, float(200 / rate), float(210 / rate))]


@pytest.mark.parametrize("form", [Export.OTIO, Export.XMEML, Export.EDL])
@pytest.mark.parametrize("name", FILMS)
def test_cuts_have_the_rate_and_timecode_of_the_video(films, read_back, name, form):
    (film, first), path = FILMS[name], films[name]
    clips, pad = read_back(documents(two_hits(path, film.rate), form, UNINDEXED, pad=1), film.rate), round(film.rate)
    cuts = [(first + 60 - pad, 15 + 2 * pad, 0), (first + 200 - pad, 10 + 2 * pad, 15 + 2 * pad)]
    assert [(clip["start"], clip["frames"], clip["at"]) for clip in clips] == cuts * (2 if form is Export.OTIO else 3)
    assert [clip["kind"] for clip in clips[:4]] == ["Video", "Video", "Audio", "Audio"]
    assert all(clip["rate"] == pytest.approx(float(film.rate), rel=1e-9) for clip in clips)
    assert {clip["name"] for clip in clips} == {path.name}
    if form is Export.EDL:
        return
    assert {Path.from_uri(clip["url"]) for clip in clips} == {path}
    # This XML counts a marker from the first frame of the file, and its adapter leaves it so.
    origin = first if form is Export.OTIO else 0
    assert [clip["markers"] for clip in clips[:2]] == [[[AWKWARD, origin + 60]], [["beep", origin + 200]]]
    assert form is not Export.OTIO or [clip["link"] for clip in clips] == [1, 2, 1, 2]


@pytest.mark.parametrize("name", FILMS)
def test_fcpxml_has_exact_times(films, name):
    """OpenTimelineIO's adapter takes 29.97 for 29, so these are read as plain fractions."""
    (film, first), path = FILMS[name], films[name]
    root = ElementTree.fromstring(documents(two_hits(path, film.rate), "fcpxml", UNINDEXED, pad=0)["earmark.fcpxml"])

    def frames(tag, *names):
        return [tuple(Fraction(one.get(name)[:-1]) * film.rate for name in names) for one in root.iter(tag)]

    assert frames("format", "frameDuration") == [(1,)]
    assert frames("asset", "start", "duration") == [(first, round(film.seconds * film.rate))]
    assert frames("asset-clip", "start", "duration", "offset") == [(first + 60, 15, 0), (first + 200, 10, 15)]
    assert frames("marker", "start") == [(first + 60,), (first + 200,)]
    assert root.find(".//marker").get("value") == AWKWARD
    assert Path.from_uri(root.find(".//media-rep").get("src")) == path
    assert root.find(".//asset-clip").get("tcFormat") == ("DF" if "drop" in name else "NDF")
    assert {"hasVideo": "1", "hasAudio": "1", "audioChannels": "2"}.items() <= root.find(".//asset").attrib.items()


def test_fcpxml_of_a_whole_rate_is_read_by_its_adapter(films, read_back):
    clips = read_back(documents(two_hits(films["25"], 25), Export.FCPXML, UNINDEXED, pad=0), 25)
    assert [(clip["start"], clip["frames"], clip["at"], clip["markers"]) for clip in clips] == [
        (900_060, 15, 0, [[AWKWARD, 900_060]]),
        (900_200, 10, 15, [["beep", 900_200]]),
    ]


def test_a_drop_frame_edl_crosses_the_hour(films):
    text = documents(two_hits(films["29.97 drop-frame"], NTSC), Export.EDL, UNINDEXED, pad=2)["earmark.edl"].decode()
    assert text.splitlines()[1:6] == [
        "FCM: DROP FRAME",
        "",
        "001  AX       AA/V  C        00:59:55;00 00:59:59;15 01:00:00;00 01:00:04;15",
        f"* FROM CLIP NAME: {AWKWARD}.mov",
        f"* LOC: 01:00:02;00 RED     {AWKWARD}",
    ]
    assert "00:59:59;20 01:00:04;00 01:00:04;15 01:00:08;25" in text


def test_xmeml_links_each_picture_to_its_sound(films, tmp_path):
    radio = write(tmp_path / "radio.wav", hiss(5, 0.1))
    hits = [hit(radio, 1, 2), *two_hits(films["25"], 25)]
    root = ElementTree.fromstring(documents(hits, Export.XMEML, UNINDEXED, pad=0)["earmark.xml"])
    tracks = {kind: root.findall(f"sequence/media/{kind}/track") for kind in ("video", "audio")}
    assert [len(track) for kind in tracks.values() for track in kind] == [2, 3, 2]
    for item in root.iter("clipitem"):
        for link in item.iter("link"):
            track = tracks[link.findtext("mediatype")][int(link.findtext("trackindex")) - 1]
            other = track[int(link.findtext("clipindex")) - 1]
            assert (other.get("id"), other.findtext("start")) == (link.findtext("linkclipref"), item.findtext("start"))
    assert [len(item.findall("link")) for item in tracks["audio"][0]] == [1, 3, 3]


def test_offline_video_is_placed_by_what_the_index_holds(archive, tmp_path):
    path = Film(seconds=6, timecode="00:59:55;00").write(tmp_path / "gone.mov")
    archive.add(path)
    online = documents([hit(path, 2, 3)], Export.EDL, archive.status())
    path.unlink()
    assert documents([hit(path, 2, 3)], Export.EDL, archive.status()) == online
    assert b"00:59:55;00 01:00:00;00" in online["earmark.edl"]


def test_each_rate_has_its_own_timeline_and_sound_joins_the_commonest(films, read_back, tmp_path):
    radio = write(tmp_path / "radio.wav", hiss(5, 0.1))
    hits = [hit(radio, 1, 2), *(hit(path, 1, 2) for path in films.values())]
    assert set(documents(hits, Export.EDL, UNINDEXED)) == {
        f"earmark-{name}.edl" for name in ("29.97df", "29.97", "23.976", "25")
    }
    files = documents(hits, Export.OTIO, UNINDEXED, pad=0)
    clips = read_back({"a.otio": files["earmark-29.97.otio"]}, NTSC)
    assert [clip["at"] for clip in clips] == [31, 62, 0, 31, 62] and len(files) == 3


def test_hits_that_touch_share_a_cut_which_stays_inside_the_recording(films, read_back):
    hits = [hit(films["25"], start, start + 0.4) for start in (0.4, 3, 11.4)]
    clips = read_back(documents(hits, Export.OTIO, UNINDEXED), 25)
    assert [(clip["start"] - 900_000, clip["frames"], len(clip["markers"])) for clip in clips[:2]] == [
        (0, 135, 2),
        (235, 65, 1),
    ]


def test_a_broadcast_wave_starts_at_its_time_of_day(tmp_path):
    with av.open(tmp_path / "take.wav", "w", container_options={"write_bext": "1"}) as container:
        container.metadata["time_reference"] = str(10 * 3600 * 16_000)
        with av.open(write(tmp_path / "plain.wav", hiss(5, 0.1), coding=Coding())) as plain:
            stream = container.add_stream("pcm_s16le", 16_000, layout="mono")
            container.mux([packet for frame in plain.decode() for packet in stream.encode(frame)])
    edl = documents([hit(tmp_path / "take.wav", 1, 2)], Export.EDL, UNINDEXED, pad=0)["earmark.edl"]
    assert b" A     C        10:00:01:00 10:00:02:00" in edl


def test_a_long_edl_is_split_at_999_events():
    file = Path("/offline.mp4")
    status = Status((Entry(file, State.INDEXED, 20_000, frame_rate="25"),))
    files = documents([hit(file, 10 * n, 10 * n + 1) for n in range(1000)], Export.EDL, status)
    assert [content.count(b" AX ") for content in files.values()] == [999, 1]


@pytest.mark.parametrize(("rate", "skipped"), [(NTSC, 2), (2 * NTSC, 4)])
def test_drop_frame_timecode_skips_the_right_numbers(rate, skipped):
    clock = Clock(rate, drop=True)
    counted = [
        f"00:{minute:02}:{second:02};{frame:02}"
        for minute in range(21)
        for second in range(60)
        for frame in range(skipped * (second == 0 and minute % 10 > 0), round(rate))
    ]
    assert list(map(clock.timecode, range(len(counted)))) == counted
    assert list(map(clock.frame, counted)) == list(range(len(counted)))


@pytest.mark.parametrize(
    ("average", "rate"), [("29.61", NTSC), ("30.02", 30), ("2997/125", "24000/1001"), ("15.1", 15)]
)
def test_a_varying_rate_is_taken_for_the_nearest_steady_one(average, rate):
    assert standard_rate(Fraction(average)) == Fraction(rate)
