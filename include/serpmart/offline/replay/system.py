"""A system file, which says how to ask an engine for a query's results, and the request that it describes."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import quote, unquote

import httpx
import yaml
from pydantic import Field, StringConstraints, field_validator, model_validator

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config.base import Section, load_yaml

_QUERY = "{query}"
# `$${NAME}` is the text `${NAME}`.
_PLACEHOLDER = re.compile(r"\$(?P<escaped>\$)?\{(?P<variable>[A-Za-z_]\w*)\}|\{query\}", re.ASCII)
_EXAMPLES = Path(__file__).with_name("examples")
_WORD = re.compile(r"[^\W_]+")
_SHORT_WORD = 3

JsonPath = Annotated[str, StringConstraints(pattern=r"^[^.]+(\.[^.]+)*$")]


class System(Section):
    url: str
    params: dict[str, Any] = {}
    body: dict[str, Any] | list[Any] | None = None
    headers: dict[str, str] = {}
    items: JsonPath
    total: JsonPath | None = None
    failed_if: list[JsonPath] = []
    collections: list[str] = []
    concurrency: int = Field(4, ge=1, le=64)
    per_second: float | None = Field(None, ge=0.01)
    timeout_seconds: float = Field(30, gt=0, le=3600)
    retries: int = Field(3, ge=0, le=10)

    @field_validator("headers", mode="before")
    @classmethod
    def _check_header_names(cls, given: Any) -> Any:
        # Checked first, because a line without its colon would be quoted in a message, with its secret.
        for name, value in given.items() if isinstance(given, dict) else ():
            if value is None or not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", str(name), re.ASCII):
                raise ValueError('write each header as Name: "value"')
        return given

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if self.items.split(".").count("*") != 1:
            raise ValueError("items: mark the list of results with one *, as in hits.hits.*._id")
        if any(isinstance(value, dict) for value in self.params.values()):
            raise ValueError('params: a value is text, a number or a list. Put "{query}" in quotes')
        if _QUERY in json.dumps(self.headers) or _QUERY in re.sub(r"^([^?#]*[^/?#]/)\{query\}(?=[/?]|$)", "", self.url):
            raise ValueError("{query} goes in body, in params, or as a whole part of the url's path")
        return self


class Requests:
    """Builds a system's requests. Creating it checks that the variables are set, and that a request can be sent."""

    def __init__(self, system: System, name: str) -> None:
        self.system = system
        written = json.dumps([system.url, system.params, system.body, system.headers], default=str)
        used = {found["variable"] for found in _PLACEHOLDER.finditer(written) if not found["escaped"]} - {None}
        self._variables = {variable: os.environ.get(variable, "").strip() for variable in sorted(used)}
        if unset := [variable for variable, value in self._variables.items() if not value]:
            raise UsageError(f"{name}: set the environment variable {', '.join(unset)}.")
        self._headers = {header: self._fill(value, "").strip() for header, value in system.headers.items()}
        if unsendable := [header for header, text in self._headers.items() if not re.fullmatch("[ -~]*", text)]:
            raise UsageError(f"{name}: the header {unsendable[0]} has a line break, or a letter that is not ASCII.")
        try:
            self._sample, other = self.build("one"), self.build("another")
        except (httpx.InvalidURL, UnicodeError):
            raise UsageError(f"{name}: url is not an address. In a password, write / ? # and @ with %.") from None
        except (ValueError, TypeError):
            raise UsageError(f"{name}: body has a value that JSON can't hold.") from None
        if (other.url, other.content) == (self._sample.url, self._sample.content):
            raise UsageError(f'{name}: nothing holds the query. Write "{_QUERY}", in quotes, in body or params.')
        if self._sample.url.scheme not in ("http", "https") or not self._sample.url.host:
            raise UsageError(f"{name}: url must start with http:// or https://, and name a host.")

    def build(self, query: str) -> httpx.Request:
        """A POST if the system has a body, else a GET."""
        # A part of a path that is only dots would be read as a step up.
        url = httpx.URL(self._fill(self.system.url, quote(query, safe="").replace(".", "%2E")))
        params, body = _map_texts([self.system.params, self.system.body], lambda text: self._fill(text, query))
        headers = httpx.Headers({"Accept": "application/json", "User-Agent": "serpmart"})
        headers.update(self._headers)
        url = url.copy_merge_params(params) if params else url
        return httpx.Request("GET" if body is None else "POST", url, headers=headers, json=body)

    def digest(self) -> str:
        """Changes when the answers might. It is slow to compute, so that a password can't be guessed from it."""
        asked = self.system.model_dump(
            exclude={"collections", "concurrency", "per_second", "timeout_seconds", "retries"}
        )
        return hashlib.pbkdf2_hmac("sha256", repr((asked, self._variables)).encode(), b"serpmart", 50_000).hex()[:16]

    def without_secrets(self, text: str, sent: httpx.Request) -> str:
        """Hide each word of the address, the headers and the variables. An engine's message may repeat them."""
        url = self._sample.url
        sources = [url.userinfo.decode(), url.raw_path.decode(), sent.headers.get("Authorization", "")]
        sources += [*map(unquote, sources), *self._headers.values(), *self._variables.values()]
        for word in sorted(set(_WORD.findall(" ".join(sources))), key=len, reverse=True):
            is_short = len(word) <= _SHORT_WORD
            text = re.sub(rf"(?<![^\W_]){word}(?![^\W_])" if is_short else word, "***", text, flags=re.IGNORECASE)
        return text

    def _fill(self, template: str, query: str) -> str:
        """One pass, so that a query that looks like a variable stays as it is."""

        def value(found: re.Match[str]) -> str:
            return (
                found[0][1:] if found["escaped"] else self._variables[found["variable"]] if found["variable"] else query
            )

        return _PLACEHOLDER.sub(value, template)


def load_system(path: Path, name: str) -> Requests:
    """`name` is what messages call the file."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}. To start one: serpmart replay --example opensearch > system.yml")
    try:
        if not isinstance(yaml.safe_load(path.read_bytes()), dict):
            raise UsageError(f"{name} is not a system file, which has url and items. See serpmart replay --example.")
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a secret.
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{name} is not valid YAML{where}. Put values that have {{, * or : in quotes.") from None
    except (yaml.YAMLError, ValueError):
        pass  # `load_yaml` explains these.
    return Requests(load_yaml(path, System), name)


def example(engine: str) -> str:
    known = {file.stem: file for file in sorted(_EXAMPLES.glob("*.yml"))}
    if engine.lower() not in known:
        raise UsageError(f"There is no example '{engine}'.{did_you_mean(engine, known)} There are: {', '.join(known)}.")
    return known[engine.lower()].read_text(encoding="utf-8")


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_texts(one, change) for key, one in value.items()}
    if isinstance(value, list):
        return [_map_texts(one, change) for one in value]
    # YAML reads 2026-12-01 as a date, which JSON lacks.
    return change(value) if isinstance(value, str) else value.isoformat() if hasattr(value, "isoformat") else value
