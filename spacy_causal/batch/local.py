"""The local engine: this process for a small input, and one process a core for a large one."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice

from spacy_causal.batch.documents import Chunk
from spacy_causal.batch.scanner import Result, Scanner
from spacy_causal.batch.settings import Settings
from spacy_causal.errors import CausalError
from spacy_causal.members.sharing import usable_cores

_FEWEST_CHUNKS = 4
_scanner: Scanner


class LocalEngine:
    def __init__(
        self, chunks: Iterator[Chunk], settings: Settings, writer: str, workers: int | None
    ):
        wanted = workers or (usable_cores() if settings.device == "cpu" else 1)
        ahead = list(islice(chunks, max(wanted, _FEWEST_CHUNKS)))
        self._chunks = chain(iter(ahead), chunks)
        # Threads share out a few chunks more evenly than processes do.
        few = len(ahead) < (2 if workers else max(wanted, _FEWEST_CHUNKS))
        self.workers = 1 if few else min(wanted, len(ahead))
        self.scanner = Scanner(settings, writer, 1 if self.workers > 1 else workers)

    def results(self) -> Generator[Result, None, None]:
        if self.workers == 1:
            yield from map(self.scanner, self._chunks)
        else:
            yield from _in_processes(self.scanner, self._chunks, self.workers)


def _in_processes(scanner: Scanner, chunks: Iterable[Chunk], workers: int) -> Iterator[Result]:
    # Forked workers start at once and share a loaded model, but CUDA does not survive a fork.
    fork = sys.platform == "linux" and scanner.settings.device == "cpu"
    context = multiprocessing.get_context("fork" if fork else "spawn")
    others = set(multiprocessing.active_children())
    pending: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(workers, context, _start_worker, (scanner,)) as pool:
        try:
            for chunk in chunks:  # Not `pool.map`, which reads all its input first.
                pending.append(pool.submit(_scan, chunk))
                while pending and (len(pending) > 3 * workers or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            raise CausalError(
                "A worker was killed, perhaps for lack of memory. Try fewer --workers."
            ) from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _start_worker(scanner: Scanner) -> None:
    global _scanner
    _scanner = scanner
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _scan(chunk: Chunk) -> Result:
    return _scanner(chunk)
