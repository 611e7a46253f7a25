"""Text that a template shows as a link."""

from collections.abc import Mapping

from markupsafe import Markup

from serpmart.explain.rows import Row
from serpmart.report.blocks import Exact
from serpmart.report.wording import Wording
from serpmart.web.address import Address


class Linked(Exact):
    """Alone in a cell it is a link. Inside a sentence it is plain text."""

    href: str

    def __html__(self) -> Markup:
        return Markup('<a href="{}">{}</a>').format(self.href, str(self))


def linked(text: str, href: object) -> Linked:
    made = Linked(text, getattr(text, "exact", text))
    made.href = str(href)
    return made


class LinkingWording(Wording):
    """The report's wording, in which each query and item links to its page."""

    def __init__(self, language: str, currency: str, metrics: Mapping[str, Row], year: int, address: Address) -> None:
        super().__init__(language, currency, metrics, year)
        self._address = address

    def query(self, query: str | None) -> str:
        return linked(super().query(query), self._address.to("query", q=query or ""))

    def item(self, item_id: str, title: str | None = None) -> str:
        return linked(super().item(item_id, title), self._address.to("item", id=item_id))
