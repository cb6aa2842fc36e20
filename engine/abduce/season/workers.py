"""Scanning many matches: in this process, on every core, or on a Dask cluster."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from functools import lru_cache
from multiprocessing import resource_tracker
from pathlib import Path
from typing import TypeAlias

from abduce.errors import Error, needs
from abduce.files import unwinding
from abduce.knowledge_base import KnowledgeBase
from abduce.recognition.events import Record
from abduce.season.matches import Scanned, Wanted, scan_match

Source: TypeAlias = Path | Sequence[Record]

WORTH_A_POOL = 64_000  # bytes of files; fewer are scanned sooner than a process starts
CONNECTING = 10  # seconds


def scan_all(
    kb: KnowledgeBase,
    sources: Mapping[str, Source],
    wanted: Wanted,
    jobs: int | None,
    scheduler: str | None,
) -> Generator[tuple[str, Scanned | str], None, None]:
    """For each match as it is done: what was found, or why it could not be scanned."""
    if scheduler is None and (len(sources) == 1 or jobs == 1 or (not jobs and _small(sources))):
        for name, source in sources.items():
            yield name, _attempt(kb, name, source, wanted)
        return
    library = pickle.dumps(kb.library)
    pool = _cores(jobs, len(sources)) if scheduler is None else _cluster(scheduler)
    with unwinding(), pool as executor:
        futures = {
            executor.submit(_work, library, name, _anywhere(source), wanted): name
            for name, source in sources.items()
        }
        for future in as_completed(futures):
            problem = future.exception()
            yield futures[future], f"its worker failed: {problem!r}" if problem else future.result()


def _small(sources: Mapping[str, Source]) -> bool:
    files = (source for source in sources.values() if isinstance(source, Path))
    return sum(file.stat().st_size for file in files if os.access(file, os.R_OK)) < WORTH_A_POOL


def _anywhere(source: Source) -> Source:
    """A worker has a working folder of its own."""
    return source.absolute() if isinstance(source, Path) else source


def _attempt(kb: KnowledgeBase, name: str, source: Source, wanted: Wanted) -> Scanned | str:
    try:
        return scan_match(kb, name, source, wanted)
    except Error as error:
        return str(error)


def _work(library: bytes, name: str, source: Source, wanted: Wanted) -> Scanned | str:
    return _attempt(_knowledge(library, threading.get_ident()), name, source, wanted)


@lru_cache(64)
def _knowledge(library: bytes, thread: int) -> KnowledgeBase:
    """One for each thread, as a knowledge base fills its caches without locks."""
    return KnowledgeBase(pickle.loads(library))


def _start_worker() -> None:
    def end_with(parent: int) -> None:
        """A parent that is killed cannot stop its workers."""
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=end_with, args=[os.getppid()], daemon=True).start()
    gc.set_threshold(100_000)  # A match is many objects, and few of them are garbage.


@contextmanager
def _cores(jobs: int | None, matches: int) -> Iterator[Executor]:
    import loky

    count, others = min(jobs or loky.cpu_count(), matches), set(threading.enumerate())
    executor = loky.ProcessPoolExecutor(count, initializer=_start_worker)
    tasks = executor._call_queue._reader
    try:
        with _inheriting_no_interrupts():
            executor.submit(int)  # The first task starts all workers.
        yield executor
        executor.shutdown()
    finally:
        executor.shutdown(kill_workers=True)
        tasks.close()  # Or loky's thread would wait for ever to send a large task to nobody.
        for thread in set(threading.enumerate()) - others:
            if thread.name == "QueueFeederThread":  # It holds semaphores, which would leak.
                thread.join(0.5)


@contextmanager
def _inheriting_no_interrupts() -> Iterator[None]:
    """Ctrl-C reaches every process in a terminal, but only this one should answer it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    with needs("cluster"):
        from distributed import Client

    try:
        client = Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as problem:
        hint = "give the address that `dask scheduler` prints, such as tcp://HOST:8786"
        raise Error(f"cannot reach a Dask scheduler at {address}: {problem}", hint=hint) from None
    with client:
        yield client.get_executor(pure=False)
