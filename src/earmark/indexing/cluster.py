"""A crew of Dask workers. They are sent sound and give back runs, so they need neither the media nor the index."""

import hashlib
import logging
import pickle
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial

from threadpoolctl import threadpool_limits

from earmark.errors import ClusterError
from earmark.extras import needing
from earmark.indexing.crew import Crew
from earmark.indexing.ear import Ear, load_ear, weights_of
from earmark.indexing.options import IndexOptions, Loaded
from earmark.media.windows import Window
from earmark.records import Progress, Step
from earmark.streams import Run

with needing("cluster", "--cluster"):
    import dask
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
    from distributed.comm.core import CommClosedError

_CONNECT_SECONDS = 10
# A window of many channels is large, and is sent once.
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1GB"}


class _Installed(WorkerPlugin):
    """The scheduler gives it to each worker, and to those that join later. It stays there for the next run."""

    idempotent = True

    def __init__(self, options: IndexOptions, code: bytes) -> None:
        self._model, self._device, self._code = options.model, options.device, code
        self._weights = weights_of(options, code)
        self.name = f"earmark-{hashlib.sha256(pickle.dumps(vars(self))).hexdigest()[:16]}"

    def setup(self, worker: object) -> None:
        self._loaded = Loaded()

    @property
    def ear(self) -> Ear:
        """Loaded by the first task, since in `setup` it would keep the worker from answering its scheduler."""
        return self._loaded.get("ear", self._load)

    def _load(self) -> Ear:
        options = IndexOptions(self._model, device=self._device)
        if weights_of(options, self._code) != self._weights:
            raise ClusterError(f"{get_worker().address}: this worker has another Earmark; install the same on all")
        threadpool_limits(1)
        return load_ear(options, self._code)


@contextmanager
def cluster_crew(options: IndexOptions, code: bytes) -> Iterator[Crew]:
    """Dask runs again whatever a lost worker had. Losing the scheduler ends the run, with a `ClusterError`."""
    address, plugin = options.cluster, _Installed(options, code)
    with dask.config.set(_SETTINGS), _unlogged():
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(
                f"{address}: no Dask scheduler answers there; start one with `dask scheduler`"
            ) from error
        with client:
            try:
                client.register_plugin(plugin)
                if not client.nthreads():
                    options.report(Progress(Step.MUSTERING))
                    client.wait_for_workers(1)
                options.report(Progress(Step.LOADING))
                # A `pure` task would be answered from Dask's cache, after hashing its window.
                executor = client.get_executor(pure=False)
                pieces = executor.submit(_pieces, plugin.name).result()
                yield Crew(executor, partial(_hear, plugin.name), pieces, partial(_threads, client))
            except ImportError as error:
                raise ClusterError(
                    f"{address}: the cluster lacks {error.name}; install Earmark on each node"
                ) from error
            except KilledWorker as error:
                raise ClusterError(f"{address}: workers keep dying; give each 2 GB, and index again") from error
            except Exception as error:
                if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                    raise
                raise ClusterError(f"{address}: the scheduler has gone; index again to go on from here") from error


@contextmanager
def _unlogged() -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _threads(client: Client) -> int:
    return max(1, sum(client.nthreads().values()))


def _ear(name: str) -> Ear:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _Installed)
    return plugin.ear


def _pieces(name: str) -> list[str]:
    return _ear(name).encoder.pieces


def _hear(name: str, window: Window) -> list[Run]:
    return _ear(name).hear(window)
