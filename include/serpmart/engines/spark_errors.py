"""Spark's errors, shortened from a Java stack trace to their cause."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from serpmart.base.errors import UsageError

_LONGEST_PART = 300
_CODED = re.compile(r"(\[[A-Z][A-Z_.\d]+\] .*?)\s*SQLSTATE: (\w\w)", re.DOTALL)
_JAVA_CAUSE = re.compile(r"^(?:Caused by)?: (.*)", re.MULTILINE)
# Spark's advice is removed, as serpmart overrides that setting.
_ANSI_ADVICE = re.compile(r' If necessary set "?spark\.sql\.ansi\.enabled.*?this error\.')
# The SQLSTATE classes for a bad value and for a wrong query. Another try would fail the same way.
_MISTAKES = ("22", "42")


def cause_in(message: str) -> str:
    """One line: Spark's own name for the error and Java's deepest cause, else the message's first line."""
    coded, causes = _CODED.search(message), _JAVA_CAUSE.findall(message)
    parts = [coded[1]] if coded else []
    if causes and not (coded and coded[2] in _MISTAKES) and not _CODED.search(causes[-1]):
        parts.append(causes[-1])
    parts = parts or [message.strip().partition("\n")[0]]
    return " ".join(" ".join(_ANSI_ADVICE.sub("", part).split())[:_LONGEST_PART] for part in parts)


@contextmanager
def short_errors(subject: str = "a query") -> Iterator[None]:
    """Shorten Spark's errors. A fault of the cluster or its files becomes an OSError, which Airflow retries."""
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        coded = _CODED.search(message := str(error))
        kind = UsageError if coded and coded[2] in _MISTAKES else OSError
        raise kind(f"Spark failed on {subject}: {cause_in(message)}") from None
