"""Indexes on a real Dask cluster on loopback: its speed beside local threads, and its hits when a worker is killed."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Client

import earmark
from benchmarks.harness import print_table
from earmark.indexing.discovery import absolute
from earmark.media.windows import MediaReader
from training import corpus


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def loopback_cluster(workers: int) -> Iterator[Cluster]:
    """Started as a user would. Each worker has one thread, and no nanny to revive it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

        def start(*arguments: object) -> subprocess.Popen:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *common]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=folder))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", file := folder / "scheduler.json")
        started = [start("worker", "--scheduler-file", file, "--nthreads", 1, "--no-nanny") for _ in range(workers)]
        with Client(scheduler_file=file, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield Cluster(json.loads(file.read_text())["address"], scheduler, started)


def index_and_find(files: list[Path], cluster: Cluster | None, *, kill: bool = False) -> tuple[float, list]:
    def watch(progress: earmark.Progress) -> None:
        if kill and progress.step is earmark.Step.INDEXING and progress.done > progress.total / 2:
            cluster.workers[0].kill()

    terms = (corpus.DATA / "speech" / "books" / "terms.txt").read_text().splitlines()
    with tempfile.TemporaryDirectory() as index:
        archive, began = earmark.Archive(index), time.perf_counter()
        status = archive.add(*files, cluster=cluster and cluster.address, device="cpu", progress=watch)
        speed = status.seconds / (time.perf_counter() - began)
        return speed, [hit for hits in archive.search(terms) for hit in hits]


def decoding_speed(files: list[Path]) -> float:
    """On one thread, as the coordinator does it."""
    began, seconds = time.perf_counter(), 0.0
    for file in files:
        with MediaReader(file) as reader:
            for _ in reader.windows():
                pass
            seconds += reader.seconds
    return seconds / (time.perf_counter() - began)


def main() -> None:
    files = [absolute(file) for file in sorted((corpus.DATA / "speech" / "books" / "audio").iterdir())[::16]]
    local, expected = index_and_find(files, None)
    rows = [("local threads", local, 1.0, len(expected), "")]
    with loopback_cluster(2) as cluster:
        for name, kill in (("two workers", False), ("one of them killed halfway", True)):
            speed, hits = index_and_find(files, cluster, kill=kill)
            rows.append((name, speed, speed / local, len(hits), hits == expected))
    print_table(["run", "× real time", "of local", "candidates", "the same"], rows)
    print(f"\nDecoding alone: {decoding_speed(files):.0f} times real time")


if __name__ == "__main__":
    main()
