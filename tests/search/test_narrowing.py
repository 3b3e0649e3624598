import os
import shutil
from datetime import date, datetime

import pytest

import earmark
from earmark.errors import EarmarkError
from tests.sounds import EXAMPLES


def seconds(hits):
    return [(hit.file.stem, int(hit.start)) for hit in hits]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"near": "projector"}, [13, 17]),
        ({"near": "filler", "within": 3}, [17]),
        ({"near": ["filler", "Cambridge"], "within": 7}, [13]),
        ({"near": "NASA", "within": 1000}, []),
        ({"near": "Kawahara", "within": 1}, []),
        ({"near": "Kawahara", "within": 5}, [13, 17]),
        ({"without": "morning"}, []),
        ({"without": "NASA"}, [13, 17]),
        ({"without": "filler", "within": 3}, [13]),
        ({"limit": 1}, [13]),
    ],
)
def test_other_terms_and_a_limit_narrow_the_hits(talks, options, expected):
    assert [int(hit.start) for hit in talks.find("Kawahara", **options)] == expected


def test_sorting_by_score_comes_before_the_limit(talks):
    hits = talks.find("Holtzapfel|NASA|the", sort="score")
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert seconds(hits) != sorted(seconds(hits))
    assert talks.find("Holtzapfel|NASA|the", sort="score", limit=2) == hits[:2]


def test_aliases_count_under_their_name(talks):
    first, second = talks.search({"The broadcaster": ["BBC", "radio archive"], "Zoë": []}, min_score=0.5)
    assert [hit.query for hit in first + second if hit.accepted] == ["The broadcaster"] * 2 + ["Zoë"]


@pytest.fixture
def dated(samples, archive, tmp_path):
    shutil.copytree(samples / ".earmark", archive.index)
    for name, when in (("lecture.opus", "2024-02-29 23:59"), ("calls/voicemail.opus", "2025-12-01 00:00")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        os.utime(
            shutil.copy(EXAMPLES / os.path.basename(name), tmp_path / name),
            (0, datetime.fromisoformat(when).timestamp()),
        )
    archive.add(tmp_path)
    return archive


@pytest.mark.parametrize(
    ("filters", "files"),
    [
        ({"glob": "lec*"}, "lecture"),
        ({"glob": "*.OPUS"}, "voicemail lecture"),
        ({"glob": "calls/"}, "voicemail"),
        ({"glob": ["*.opus", "!calls/*"]}, "lecture"),
        ({"glob": "./*"}, "lecture"),
        ({"since": "2024-03"}, "voicemail"),
        ({"since": date(2024, 2, 29), "until": "2025-12-01"}, "voicemail lecture"),
        ({"until": "2024-02"}, "lecture"),
        ({"since": "2025", "until": "2025"}, "voicemail"),
    ],
)
def test_filters_choose_recordings_by_path_and_date(dated, filters, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(dict.fromkeys(hit.file.stem for hit in dated.find("the", **filters))) == files.split()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"within": 5}, "--near or --not"),
        ({"near": "a", "within": float("nan")}, "0 seconds or more"),
        ({"limit": 0}, "1 or more"),
        ({"sort": "size"}, "by file or by score"),
        ({"since": "03/05/2026"}, "not a date"),
        ({"since": "2026-13"}, "not a date"),
        ({"since": "2026", "until": "2025"}, "swap them"),
        ({"glob": "*.mp3"}, "no recording there matches"),
    ],
)
def test_an_option_that_makes_no_sense_is_refused(talks, options, cause):
    with pytest.raises(EarmarkError, match=cause):
        talks.find("the", **options)


def test_a_warm_archive_notices_that_its_index_was_replaced(archive):
    archive.add(EXAMPLES / "lecture.opus")
    assert not archive.find("NASA")
    shutil.rmtree(archive.index)
    earmark.Archive(archive.index).add(EXAMPLES / "voicemail.opus")
    assert archive.find("NASA")
