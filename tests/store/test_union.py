import shutil
import sqlite3
from contextlib import closing

import pytest

import earmark
from earmark.store.seals import seal
from tests.processes import rows, run
from tests.sounds import EXAMPLES


@pytest.fixture(scope="module")
def halves(samples, tmp_path_factory):
    """An index for each sample recording."""
    folder = tmp_path_factory.mktemp("halves")
    for file in (files := sorted(samples.glob("*.opus"))):
        earmark.Archive(folder / file.stem).add(file)
    return [folder / file.stem for file in files]


def test_several_indexes_answer_as_one_that_holds_it_all(halves, talks, samples):
    both = earmark.Archive(halves[::-1])
    assert len({hit.file for hit in both.find("the")}) == 2
    assert both.find("the", include_weak=True) == talks.find("the", include_weak=True)
    assert both.rank("the radio archive") == talks.rank("the radio archive")
    assert both.status().seconds == talks.status().seconds
    clip = f"{samples}/lecture.opus@13.5-14.2"
    assert [hit.start for hit in both.like(clip)] == [hit.start for hit in talks.like(clip)] != []


def test_what_two_indexes_both_hold_is_found_once(halves, talks):
    assert earmark.Archive([*halves, talks.index, halves[0]]).find("the") == talks.find("the")


def test_a_copy_in_another_index_is_found_under_both_names(talks, archive, tmp_path):
    archive.add(shutil.copy(EXAMPLES / "lecture.opus", tmp_path / "copy.opus"))
    hits = earmark.Archive([archive.index, talks.index]).find("Kawahara")
    assert sorted(hit.file.name for hit in hits) == ["copy.opus"] * 2 + ["lecture.opus"] * 2


def test_the_option_may_be_repeated_and_a_missing_index_is_not_passed_over(halves, tmp_path):
    options = [part for index in halves for part in ("--index", index)]
    assert len({row["file"] for row in rows(run(tmp_path, "find", "the", "--json", *options).stdout)}) == 2
    done = run(tmp_path, "find", "the", *options, "--index", "typo")
    assert (done.returncode, done.stdout) == (2, "")
    assert "typo: nothing is indexed there" in done.stderr


def test_codes_from_different_weights_are_not_compared(halves, tmp_path):
    other = shutil.copytree(halves[1], tmp_path / "other")
    with closing(sqlite3.connect(other / "catalogue.sqlite", autocommit=True)) as database:
        database.execute("UPDATE heads SET weights = CAST(weights || x'00' AS BLOB)")
        seal(database)
    with pytest.raises(earmark.EarmarkError, match="codes of sound differ"):
        earmark.Archive([halves[0], other]).repeats()


def test_a_path_that_another_index_holds_is_not_indexed_again(halves, samples):
    assert earmark.Archive(halves).add(*samples.glob("*.opus")).entries == ()
    assert len(earmark.Archive(halves[0]).status().entries) == 1
