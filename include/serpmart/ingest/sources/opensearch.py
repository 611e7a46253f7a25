"""A day's documents from OpenSearch, by a scroll, which sees the indices as they were when it began."""

import json
from collections.abc import Generator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import pyarrow as pa
from sqlalchemy import URL

from serpmart.base.urls import safe_message
from serpmart.config.sources import are_indices
from serpmart.ingest.sources.query import LostConnectionError, Query, SourceError

_PAGE_DOCUMENTS = 5_000
_SCROLL_LIFE = "5m"
_TIME_FIELD = "timestamp"
_PASSING_STATUSES = (429, 500, 502, 503, 504)


class OpenSearch:
    suffix = ".jsonl"

    def __init__(self, url: URL) -> None:
        self._url = url
        # The password is kept out of the address, which httpx logs.
        address = URL.create(url.drivername, host=url.host, port=url.port, database=url.database).render_as_string()
        login = (url.username, url.password or "") if url.username else None
        self._client = httpx.Client(base_url=address, auth=login, timeout=httpx.Timeout(300, connect=10))

    def close(self) -> None:
        self._client.close()

    def rows(self, query: Query) -> Generator[pa.Table]:
        if not query.day or not are_indices(query.text):
            raise SourceError("OpenSearch takes no SQL, and gives only logs. Name indices: ubi: ubi_queries,ubi_events")
        indices = quote("".join(query.text.split()), safe=",*")
        # A range on a field of another type matches nothing, or matches as text.
        types = self._call("GET", f"{indices}/_field_caps?fields={_TIME_FIELD}")["fields"].get(_TIME_FIELD, {})
        if not types or types.keys() - {"date", "date_nanos"}:
            raise SourceError(f"its indices must map the field `{_TIME_FIELD}` as a date")
        start, end = (round(moment.timestamp() * 1000) for moment in query.span)
        search = {
            "query": {"range": {_TIME_FIELD: {"gte": start, "lt": end, "format": "epoch_millis"}}},
            "size": _PAGE_DOCUMENTS,
            "sort": ["_doc"],
        }
        page = self._call("POST", f"{indices}/_search?scroll={_SCROLL_LIFE}", search)
        left = page["hits"]["total"]["value"]
        try:
            while True:
                documents = [json.dumps(hit["_source"]) for hit in page["hits"]["hits"]]
                left -= len(documents)
                if page["timed_out"] or page["_shards"]["failed"] or (left and not documents):
                    raise LostConnectionError("some of its shards did not answer")
                yield pa.table({"document": pa.array(documents, pa.string())})
                if not left:
                    return
                page = self._call("POST", "_search/scroll", {"scroll": _SCROLL_LIFE, "scroll_id": page["_scroll_id"]})
        finally:
            with suppress(SourceError):  # it also ends by itself
                self._call("DELETE", "_search/scroll", {"scroll_id": page.get("_scroll_id")})

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            reply = self._client.request(method, path, json=body)
        except httpx.TransportError as error:
            raise LostConnectionError(safe_message(error, self._url)) from None
        if reply.is_success and "json" in reply.headers.get("content-type", ""):
            return reply.json()
        cause = reply.reason_phrase
        with suppress(ValueError, LookupError, TypeError):
            cause = reply.json()["error"]["root_cause"][0]["reason"]
        is_passing = reply.status_code in _PASSING_STATUSES or path.endswith("/scroll")
        raise (LostConnectionError if is_passing else SourceError)(
            f"the server answered {reply.status_code}: {safe_message(Exception(cause), self._url)}"
        )
