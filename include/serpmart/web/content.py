"""What a page is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from serpmart.report.blocks import Block, Cell
from serpmart.report.tiles import Tile
from serpmart.web.tables import Table
from serpmart.web.view import View


@dataclass(frozen=True)
class Link:
    text: str
    href: str
    is_current: bool = False


@dataclass(frozen=True)
class Tabs:
    title: str
    links: Sequence[Link]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block | Table]
    # Two equal columns, in place of three.
    is_halved: bool = False


@dataclass(frozen=True)
class Content:
    title: str
    sections: Sequence[Section]
    badge: Cell | None = None
    # A line of short facts under the title. Each may be a link.
    facts: Sequence[Cell] = ()
    tiles: Sequence[Tile] = ()
    tabs: Sequence[Tabs] = ()
    # The label of the search box. Without one there is no box.
    find: str = ""
    # The text of each file that `?csv=<name>` gives, other than the tables.
    files: dict[str, Callable[[], str]] = field(default_factory=dict)
    # Makes the page's body from its sections, in place of the usual layout.
    body: Callable[[Sequence[Section]], Markup] | None = None


@dataclass(frozen=True)
class Page:
    """`name` is its address, and its phrase is `web_page.<name>`."""

    name: str
    build: Callable[[View], Content]
    # The filters that its tables can't apply. The page says so, if one is chosen.
    ignores: tuple[str, ...] = ()
    # The page in the main menu that it belongs under.
    under: str = ""


def tabs(
    view: View, parameter: str, names: Sequence[str], label: Callable[[str], str], title: str = ""
) -> tuple[str, Tabs]:
    """The chosen one of these names, by default the first, and a link to each."""
    chosen = view.address[parameter] if view.address[parameter] in names else names[0]
    links = [Link(label(n), str(view.address.changed(**{parameter: n}, sort=None)), n == chosen) for n in names]
    return chosen, Tabs(title, links)
