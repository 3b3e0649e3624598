"""A few seeded rounds of the trials in `benchmarks/`, each of which asserts as it goes."""

import random
import subprocess
import sys

import pytest

from benchmarks.limits import EXCESSES, exceed
from training.corpus import ROOT


def trial(name, *arguments):
    """In a process of its own, because it forks. Returns the rows of its tables."""
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]


def test_kills_and_a_full_disk_lose_and_double_nothing():
    counts = {row[0]: row[-1] for row in trial("kills", "--kills", "8")}
    assert int(counts["all"]) >= 8
    assert int(counts["searches by the reader"]) > 0


def test_damage_to_any_kind_of_file_is_harmless_or_repaired():
    outcomes = [row[2:] for row in trial("damage", "--rounds", "1") if row[1:2] in (["flip"], ["truncate"])]
    assert [int(harmless) + int(repaired) for harmless, repaired, *_ in outcomes] == [1] * 8


@pytest.mark.parametrize(
    "name", ["terms in a batch", "a glob's wildcards", *random.Random(0).sample(list(EXCESSES), 4)]
)
def test_an_excess_is_refused_within_a_cap_on_memory_and_time(name, tmp_path):
    exceed(name, tmp_path)
