"""The Ray engine. This machine reads and writes, so that only a model folder needs sharing."""

import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from spacy_causal.batch.documents import Chunk
from spacy_causal.batch.scanner import Result, Scanner
from spacy_causal.batch.settings import Settings
from spacy_causal.errors import CausalError, SettingError
from spacy_causal.members.sharing import usable_cores
from spacy_causal.members.sources import BUNDLED_MODELS, model_folder

Batch = dict[str, Any]


class RayEngine:
    def __init__(
        self,
        read: Callable[[], Iterator[Chunk]],
        settings: Settings,
        writer: str,
        workers: int | None,
        address: str | None,
    ):
        self._read = read
        self._address = address or os.environ.get("RAY_ADDRESS")
        self._settings = settings
        if settings.model not in BUNDLED_MODELS:
            self._settings = replace(settings, model=str(model_folder(settings.model).absolute()))
        self.workers = workers
        # This machine opens the model only to check it, and may have no GPU.
        self.scanner = Scanner(replace(settings, device="cpu"), writer, 1)

    def results(self) -> Generator[Result, None, None]:
        with _connected(self._address, self.workers) as ray:
            on_gpu = self._settings.device == "cuda"
            available = int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 0))
            if on_gpu and not available and not self.workers:
                raise SettingError(
                    "Ray has no GPU. Drop --device, or give --workers if the cluster will grow."
                )
            self.workers = self.workers or max(available, 1)
            _configure(ray.data.DataContext.get_current())
            here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
            chunks = ray.data.from_items([0]).map_batches(
                _read_chunks, batch_size=None, fn_args=[self._read], num_cpus=0, label_selector=here
            )
            scanned = chunks.map_batches(
                ScanWorker,
                batch_size=None,
                fn_constructor_args=[Scanner(self._settings, self.scanner.writer, 1)],
                compute=ray.data.ActorPoolStrategy(
                    min_size=1,
                    initial_size=max(min(self.workers, available), 1),
                    max_size=self.workers,
                ),
                num_cpus=1,
                num_gpus=int(on_gpu),
            )
            try:
                for batch in scanned.iter_batches(batch_size=None, prefetch_batches=0):
                    yield from map(pickle.loads, batch["result"])
            except ray.exceptions.RayError as error:
                raise CausalError(f"The scan failed on Ray. {error}") from error


class ScanWorker:
    """An actor, which loads the model once. Ray gives the chunk of one that dies to another."""

    def __init__(self, scanner: Scanner):
        self._scanner = scanner

    def __call__(self, batch: Batch) -> Batch:
        results = (self._scanner(pickle.loads(chunk)) for chunk in batch["chunk"])
        return {"result": list(map(pickle.dumps, results))}


def _read_chunks(_: Batch, read: Callable[[], Iterator[Chunk]]) -> Iterator[Batch]:
    for chunk in read():
        yield {"chunk": [pickle.dumps(chunk)]}


def _configure(context: Any) -> None:
    context.execution_options.preserve_order = True
    context.target_max_block_size = 1  # Each chunk goes on at once, as a block of its own.
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)


@contextmanager
def _connected(address: str | None, workers: int | None) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray
    import ray.data

    if ray.is_initialized():
        yield ray
        return
    own: dict[str, Any] = {"num_cpus": workers or usable_cores(), "include_dashboard": False}
    with nullcontext() if address else _on_loopback():
        try:
            try:
                ray.init(
                    address or "local",
                    logging_level=logging.ERROR,
                    log_to_driver=False,
                    **({} if address else own),
                )
            except Exception as error:  # Ray raises bare Exceptions.
                raise CausalError(
                    f"Ray could not be started or reached ({error}). "
                    "Check --address, or drop --engine ray to use this machine's cores."
                ) from error
            yield ray
        finally:
            ray.shutdown()


@contextmanager
def _on_loopback() -> Iterator[None]:
    """Keep a local Ray off the network, for which `ray.init` has no option.

    On Linux it listens on the machine's outside address. Its API server, which a scan does not
    use, calls cloud metadata services even with the dashboard and usage statistics off.
    """
    with (
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield
