import socket

import numpy as np
import pytest

import earmark
from benchmarks.cluster import loopback_cluster
from tests.processes import run
from tests.sounds import EXAMPLES, write
from training.corpus import read_audio


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """One file of several windows."""
    lecture = read_audio(EXAMPLES / "lecture.opus")
    return write(tmp_path_factory.mktemp("long") / "talk.wav", np.tile(lecture, 3))


def killing(process):
    def watch(progress):
        if progress.step is earmark.Step.INDEXING and progress.done:
            process.kill()

    return watch


def test_a_cluster_that_loses_a_worker_gives_what_a_local_run_does(archive, talk, tmp_path):
    archive.add(talk, device="cpu")
    remote = earmark.Archive(tmp_path / "remote")
    with loopback_cluster(2) as cluster:
        remote.add(talk, cluster=cluster.address, device="cpu", progress=killing(cluster.workers[0]))
        assert cluster.workers[0].poll() is not None
    assert len(archive.find("Kawahara")) == 6
    assert remote.find("Kawahara", include_weak=True) == archive.find("Kawahara", include_weak=True)
    assert remote.transcript() == archive.transcript()


def test_losing_the_scheduler_is_an_error_and_the_next_run_finishes(archive, talk):
    with loopback_cluster(1) as cluster, pytest.raises(earmark.EarmarkError, match="the scheduler has gone"):
        archive.add(talk, cluster=cluster.address, progress=killing(cluster.scheduler))
    assert archive.status().count(earmark.State.PENDING) == 1
    archive.add(talk)
    assert len(archive.find("Kawahara")) == 6


def test_an_address_with_no_scheduler_is_named(archive, talk, monkeypatch):
    monkeypatch.setattr("earmark.indexing.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unused.getsockname()[1]}", "nonsense://127.0.0.1"):
            with pytest.raises(earmark.EarmarkError, match=f"{address}: no Dask scheduler"):
                archive.add(talk, cluster=address)


def test_the_command_passes_the_address_on(talk, tmp_path):
    done = run(tmp_path, "index", talk, "--cluster", "nonsense://127.0.0.1")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "no Dask scheduler" in done.stderr
