"""Runs tasks in this process, on the local cores or on a Ray cluster, through one function."""

import gc
import logging
import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from spacy_ensemble.errors import InputError

_RETRIES = 5
_MOST_ON_WINDOWS = 61
_LEAST_QUEUED_ON_RAY = 32  # an autoscaler adds nodes only for tasks that it sees waiting
_shared: dict[str, Any] = {}  # in a worker: what all its tasks get
_slot = 0

_Pool = tuple[Callable[..., Future], Callable[[], int]]  # to submit, and how many to keep queued


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None is one for each core that this process may use
    ray_address: str | None = None
    gpu_id: int = -1  # local processes share this GPU

    def map(
        self,
        function: Callable[[Any, Any], Any],
        tasks: Iterable[Any],
        shared: Any = None,
        *,
        in_order: bool = True,
    ) -> Iterator[Any]:
        """Yield `function(shared, task)` for each task, reading only a few tasks ahead."""
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        tasks = chain(first, tasks)
        jobs = _process_count(self.jobs)
        if self.ray_address is None and (jobs == 1 or len(first) < 2):
            yield from map(partial(function, shared), tasks)
            return
        if self.ray_address:
            pool = _ray(self.ray_address, shared)
        else:
            pool = _processes(jobs, self.gpu_id, shared)
        with pool as (submit, queue_length):
            pending: deque[Future] = deque()
            while True:
                room = max(0, queue_length() - len(pending))
                pending.extend(submit(function, task) for task in islice(tasks, room))
                if not pending:
                    return
                ready = (
                    pending[0]
                    if in_order
                    else wait(pending, return_when=FIRST_COMPLETED).done.pop()
                )
                pending.remove(ready)
                result = ready.result()
                if isinstance(result, InputError):
                    raise result
                yield result


def choose_workers(*, jobs: int | None = None, ray: str | None = None, gpu_id: int = -1) -> Workers:
    """From the commands' options. A GPU is switched on for this process too."""
    if gpu_id < 0:
        return Workers(jobs, ray)
    if ray is not None:
        raise InputError("--gpu-id names a GPU of this machine, so it does not go with --ray")
    from spacy_ensemble.pipeline.loading import use_gpu

    use_gpu(gpu_id)
    return Workers(jobs or 1, gpu_id=gpu_id)


def worker_slot() -> int:
    """The screen line for this process's progress bar."""
    return _slot


def _process_count(jobs: int | None) -> int:
    if not jobs:
        from joblib import cpu_count  # it obeys affinity and a container's quota

        jobs = cpu_count()
    return min(jobs, _MOST_ON_WINDOWS) if sys.platform == "win32" else jobs


@contextmanager
def _processes(jobs: int, gpu_id: int, shared: Any) -> Iterator[_Pool]:
    # Forked workers share the loaded libraries and models, which saves seconds and memory.
    can_fork = sys.platform == "linux" and gpu_id < 0  # CUDA does not survive a fork
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    started, stop = context.Value("i", 0), context.Event()
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (shared, gpu_id, started, stop))
    try:
        yield lambda function, task: pool.submit(_run_local, function, task), lambda: 2 * jobs
    except BrokenProcessPool:
        raise InputError(
            "a worker was killed; out of memory? Run again to resume, with fewer --jobs"
        ) from None
    except BaseException:
        stop.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(shared: Any, gpu_id: int, started: Any, stop: Any) -> None:
    global _slot
    if gpu_id >= 0:
        from spacy_ensemble.pipeline.loading import use_gpu

        use_gpu(gpu_id)
    _shared["local"] = shared
    gc.freeze()  # a full collection would write to every inherited object, and so copy its page
    with started.get_lock():
        _slot, started.value = started.value, started.value + 1
    threading.Thread(target=_exit_with_parent, args=(stop, os.getppid()), daemon=True).start()


def _exit_with_parent(stop: Any, parent: int) -> None:
    while not stop.is_set() and os.getppid() == parent:
        threading.Event().wait(0.5)
    os._exit(1)


def _run_local(function: Callable, task: Any) -> Any:
    return function(_shared["local"], task)


@contextmanager
def _ray(address: str, shared: Any) -> Iterator[_Pool]:
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs the extra: pip install '.[ray]'") from None
    if not ray.is_initialized():
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"no Ray cluster at {address}: {error}") from None
    remote = ray.remote(max_retries=_RETRIES)(_run_on_ray)
    boxed = [ray.put(shared)]  # in a list, so that Ray does not unpack it for every task

    def queue_length() -> int:
        """Asked for every task, since the cluster may have grown."""
        return max(_LEAST_QUEUED_ON_RAY, 2 * int(ray.cluster_resources().get("CPU", 0)))

    with redirect_stdout(sys.stderr):  # Ray prints its notices where the parses go
        yield lambda function, task: remote.remote(function, boxed, task).future(), queue_length


def _run_on_ray(function: Callable, boxed: list, task: Any) -> Any:
    import ray

    key = boxed[0].hex()
    if key not in _shared:
        _shared.clear()
        _shared[key] = ray.get(boxed[0])
    try:
        return function(_shared[key], task)
    except InputError as error:
        return error  # Ray would wrap it in a traceback
