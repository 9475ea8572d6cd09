"""Running fits side by side: on threads, in processes or on a Dask cluster.

Each fit gets one thread, since the number of threads changes a fit's last digits. Results come
back in order, so the rows are the same however the work is spread.
"""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
lazy from multiprocessing import Pipe

from threadpoolctl import threadpool_limits
lazy from distributed import KilledWorker
lazy from joblib import Parallel, delayed, parallel_config

from avmledger.errors import InputError, LedgerError

_CONNECT_SECONDS = 5
_WORKER_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Workers:
    n_jobs: int
    client: Any = None  # A dask.distributed.Client.

    def map[Shared, Job, Result](
        self,
        work: Callable[[Shared, Job], Result],
        shared: Shared,
        jobs: Sequence[Job],
        is_light: bool = False,
    ) -> Iterator[Result]:
        """`work(shared, job)` for each job. Light work is plain NumPy, which threads can share."""
        if self.client is not None:
            yield from self._on_cluster(work, shared, jobs)
        elif self.n_jobs == 1 or len(jobs) == 1:
            with _one_thread(is_light):
                yield from (work(shared, job) for job in jobs)
        elif is_light:
            with _one_thread(is_light), ThreadPoolExecutor(self.n_jobs) as pool:
                yield from _in_order(lambda job: pool.submit(work, shared, job), jobs, self.n_jobs)
        else:
            yield from self._in_processes(work, shared, jobs)

    def _in_processes[Shared, Job, Result](
        self, work: Callable[[Shared, Job], Result], shared: Shared, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        with parallel_config(
            "loky", inner_max_num_threads=1, initializer=_end_with, initargs=(_parents_pipe()[0],)
        ):
            parallel = Parallel(min(self.n_jobs, len(jobs)), return_as="generator")
            yield from parallel(delayed(work)(shared, job) for job in jobs)

    def _on_cluster[Shared, Job, Result](
        self, work: Callable[[Shared, Job], Result], shared: Shared, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        # As a task, not scattered: each worker fetches it once, and it outlives any of them.
        data = self.client.submit(_Parcel(shared), pure=False)
        ahead = 4 * max(1, sum(self.client.nthreads().values()))
        try:
            yield from _in_order(
                lambda job: self.client.submit(_on_worker, work, data, _Parcel(job), pure=False),
                jobs,
                ahead,
            )
        except InputError:
            raise
        except (KilledWorker, OSError, RuntimeError, ImportError) as error:
            raise LedgerError(f"The cluster could not finish the fits: {error}") from error


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    n_jobs = min(jobs or cores or 1, cores or 1)
    if scheduler is None:
        yield Workers(n_jobs)
        return
    with _connected(scheduler) as client:
        yield Workers(n_jobs, client)


@cache
def _parents_pipe() -> tuple[Any, Any]:
    """Only this process holds the writing end, so it closes however the process ends."""
    return Pipe(duplex=False)


def _end_with(parents_pipe: Any) -> None:
    """In a worker: leave Ctrl-C to the parent, and stop as soon as that is gone."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            parents_pipe.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask: install avmledger with the extra [dask]."
        ) from error
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise InputError(
            f"--scheduler takes an address such as tcp://host:8786: {error}."
        ) from error
    except OSError as error:
        raise LedgerError(f"No Dask scheduler answers at {address}.") from error
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise LedgerError(f"The Dask scheduler at {address} has no workers.") from error
    return client


def _in_order[Job](submit: Callable[[Job], Any], jobs: Iterable[Job], ahead: int) -> Iterator[Any]:
    """Only a few jobs run ahead of the consumer, so that results do not pile up in memory."""
    pending: deque[Any] = deque()
    try:
        for job in jobs:
            pending.append(submit(job))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _one_thread(is_light: bool) -> Any:
    if not is_light:
        import sklearn.ensemble  # noqa: F401  Only thread pools already loaded can be limited.
    return threadpool_limits(1)


class _Parcel:
    """Keeps Dask from looking inside a value for tasks. Calling it gives the value."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __call__(self) -> Any:
        return self._value


def _on_worker[Shared, Job, Result](
    work: Callable[[Shared, Job], Result], shared: Shared, job: _Parcel
) -> Result:
    _one_thread(False)  # Never undone: the worker's other threads may be fitting too.
    return work(shared, job())
