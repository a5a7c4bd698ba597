"""Parses the requests that are waiting in one batch, on a thread beside the event loop."""

import asyncio
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from spacy.language import Language

from spacy_ensemble.experiments.parsing.chunks import Chunk, size_of
from spacy_ensemble.experiments.parsing.texts import parse_inputs
from spacy_ensemble.server.settings import Refusal, Settings

Format = Literal["conllu", "jsonl"]

_BATCH_WORDS = 4000
_BODIES_IN_QUEUE = 8  # of the largest size
_QUIET_TURNS = 4  # a request takes a few turns of the event loop from its socket to the queue


@dataclass(frozen=True, slots=True)
class _Job:
    kind: tuple[Language, Format]
    items: Chunk
    words: float
    result: asyncio.Future


class Batcher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._waiting: deque[_Job] = deque()
        self._requests = self._bytes = 0
        self._draining: asyncio.Task | None = None
        self._thread = ThreadPoolExecutor(1)  # a pipeline's memory zone cannot be shared

    @property
    def requests(self) -> int:
        """Those that wait or are being parsed."""
        return self._requests

    @contextmanager
    def admit(self, size: int) -> Iterator[None]:
        """Holds a place in the queue for a request of `size` bytes."""
        has_room = self._bytes + size <= _BODIES_IN_QUEUE * self._settings.max_body
        if self._requests >= self._settings.max_queue or not has_room:
            raise Refusal(503, "the server's queue is full; try again shortly")
        self._requests, self._bytes = self._requests + 1, self._bytes + size
        try:
            yield
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - size

    async def parse(self, nlp: Language, items: Chunk, output_format: Format) -> list[Any]:
        """Sentences or JSON records. A long request queues anew for each part, behind others."""
        results = []
        for part, words in _parts(items):
            job = _Job((nlp, output_format), part, words, asyncio.Future())
            self._waiting.append(job)
            if self._draining is None or self._draining.done():
                self._draining = asyncio.create_task(self._drain())
            results += await job.result
        return results

    async def _drain(self) -> None:
        while self._waiting:
            await self._let_others_join()
            jobs = self._next_batch()
            results = await asyncio.wrap_future(self._thread.submit(_parse, jobs))
            for job, result in zip(jobs, results, strict=True):
                if job.result.cancelled():
                    continue
                if isinstance(result, Exception):
                    job.result.set_exception(result)
                else:
                    job.result.set_result(result)

    async def _let_others_join(self) -> None:
        """Takes in what has already arrived, and waits for nothing more."""
        quiet_turns = 0
        while quiet_turns < _QUIET_TURNS:
            waiting = len(self._waiting)
            await asyncio.sleep(0)
            quiet_turns = quiet_turns + 1 if len(self._waiting) == waiting else 0

    def _next_batch(self) -> list[_Job]:
        kind, words = self._waiting[0].kind, 0.0
        batch: list[_Job] = []
        for _ in range(len(self._waiting)):
            job = self._waiting.popleft()
            if job.kind == kind and (not batch or words + job.words <= _BATCH_WORDS):
                batch.append(job)
                words += job.words
            else:
                self._waiting.append(job)
        return batch


def _parts(items: Chunk) -> Iterator[tuple[Chunk, float]]:
    start, words = 0, 0.0
    for end, item in enumerate(items, 1):
        words += size_of(item)
        if words >= _BATCH_WORDS or end == len(items):
            yield items[start:end], words
            start, words = end, 0.0


def _parse(jobs: list[_Job]) -> list[Any]:
    """Each job's result or error. Whatever one request breaks, the others are answered."""
    nlp, output_format = jobs[0].kind
    try:
        return parse_inputs(nlp, [job.items for job in jobs], output_format=output_format)
    except Exception as error:
        return [error] if len(jobs) == 1 else [_parse([job])[0] for job in jobs]
