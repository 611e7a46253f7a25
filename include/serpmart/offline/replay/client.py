"""Sending queries to an engine: a few at a time, with retries, and more slowly when it asks for that."""

import json
import logging
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from threading import Event, Lock

import httpx

from serpmart.base.retry_after import seconds_to_wait
from serpmart.offline.replay.answers import AnswerError, items_of
from serpmart.offline.replay.system import Requests

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 300
# Waits that the engine asks for are not counted as retries, up to this many for one query.
_MOST_ASKED_WAITS = 10
_MOST_FAILURES_IN_A_ROW = 8
_MOST_BYTES = 64_000_000
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_SHOWN_CHARACTERS = 300


@dataclass(frozen=True)
class Answer:
    text: str  # that was sent
    items: list[str]
    latency_ms: float


@dataclass(frozen=True)
class Failure:
    text: str
    cause: str


def ask_all(requests: Requests, texts: Sequence[str]) -> Generator[Answer | Failure, None, None]:
    """Yield each outcome as it comes. After several failures in a row, the remaining texts are not sent."""
    for name in ("httpx", "httpcore"):
        logging.getLogger(name).setLevel(logging.WARNING)  # Below this they log addresses, which may hold secrets.
    limits = httpx.Limits(max_keepalive_connections=requests.system.concurrency)
    with httpx.Client(limits=limits, follow_redirects=False) as http:
        client, pool = _Client(requests, http), ThreadPoolExecutor(requests.system.concurrency)
        try:
            for future in as_completed([pool.submit(client.ask, text) for text in texts]):
                if outcome := future.result():
                    yield outcome
        finally:
            client.stopped.set()
            pool.shutdown(cancel_futures=True)


class _Client:
    def __init__(self, requests: Requests, http: httpx.Client) -> None:
        self._requests, self._system, self._http = requests, requests.system, http
        self.stopped, self._lock = Event(), Lock()
        self._next_turn = 0.0
        self._failures_in_a_row = 0

    def ask(self, text: str) -> Answer | Failure | None:
        """None if the replay was stopped before the text was sent."""
        retries = asked_waits = 0
        failure = None
        while self._wait_for_turn():
            try:
                answer = self._send(text)
            except AnswerError as error:
                failure, wait = Failure(text, str(error)), error.wait_seconds
                if wait is not None and wait > _LONGEST_WAIT_SECONDS:
                    self.stopped.set()
                    return Failure(text, f"the engine asks to wait for {wait:,.0f} s")
                if wait is not None:
                    self._pause_all(wait)
                if wait and asked_waits < _MOST_ASKED_WAITS:
                    asked_waits += 1
                elif error.may_pass and retries < self._system.retries:
                    self.stopped.wait(min(_FIRST_WAIT_SECONDS * 2**retries, _LONGEST_WAIT_SECONDS))
                    retries += 1
                else:
                    break
            else:
                self._count(has_failed=False)
                return answer
        self._count(has_failed=True)
        return failure

    def _count(self, has_failed: bool) -> None:
        with self._lock:
            self._failures_in_a_row = self._failures_in_a_row + 1 if has_failed else 0
            if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                self.stopped.set()

    def _pause_all(self, seconds: float) -> None:
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)

    def _wait_for_turn(self) -> bool:
        """Return False if the replay was stopped meanwhile."""
        while not self.stopped.is_set():
            with self._lock:
                if (wait := self._next_turn - (now := time.monotonic())) <= 0:
                    self._next_turn = now + (1 / self._system.per_second if self._system.per_second else 0)
                    return True
            self.stopped.wait(wait)
        return False

    def _send(self, text: str) -> Answer:
        seconds = self._system.timeout_seconds
        try:
            request = self._requests.build(text)
            request.extensions["timeout"] = httpx.Timeout(seconds).as_dict()
            started = time.perf_counter()
            with closing(self._http.send(request, stream=True)) as response:
                content = _read(response, started + seconds)
        except httpx.InvalidURL:
            raise AnswerError("the query is too long for an address") from None
        except httpx.TimeoutException:
            raise AnswerError(f"no answer came in {seconds:g} s", may_pass=True) from None
        except httpx.HTTPError as error:
            detail = self._requests.without_secrets(str(error), request)[:_SHOWN_CHARACTERS]
            raise AnswerError(f"the connection failed: {detail or type(error).__name__}", may_pass=True) from None
        latency_ms = round((time.perf_counter() - started) * 1000, 1)
        if response.status_code != httpx.codes.OK:
            raise self._refusal(response, content)
        try:
            return Answer(text, items_of(json.loads(content), self._system), latency_ms)
        except (ValueError, RecursionError):
            raise AnswerError("the answer is not JSON, or is cut off", may_pass=True) from None

    def _refusal(self, response: httpx.Response, content: bytes) -> AnswerError:
        status = response.status_code
        cause = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in _PASSING_STATUSES:
            wait = seconds_to_wait(response.headers.get("Retry-After", ""))
            return AnswerError(cause, may_pass=True, wait_seconds=wait)
        if response.is_redirect:
            return AnswerError(
                f"{cause}. A redirect could take secrets to another host, so put the final url in the file"
            )
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            return AnswerError(f"{cause}. Check the key")  # The engine's message may quote a part of the key.
        said = self._requests.without_secrets(content[:10_000].decode(errors="replace"), response.request)
        said = " ".join("".join(letter if letter.isprintable() else " " for letter in said).split())
        return AnswerError(f"{cause}: {said[:_SHOWN_CHARACTERS]}".rstrip(": "))


def _read(response: httpx.Response, deadline: float) -> bytes:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > _MOST_BYTES:
            raise AnswerError(f"the answer is over {_MOST_BYTES // 10**6} MB. Ask for ids only")
        if time.perf_counter() > deadline:
            raise httpx.ReadTimeout("")
    return bytes(content)
