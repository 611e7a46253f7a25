"""Reading a report as a browser would, without one."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from serpmart.report import write_report

_VOID = {"meta", "link", "input"}


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in _VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag

    def handle_data(self, data):
        self.tree.data(data)


def text(element):
    return " ".join(" ".join(element.itertext()).split())


class Page:
    def __init__(self, path):
        parser = Parser()
        parser.feed(path.read_text(encoding="utf-8"))
        self.path, self.root = path, parser.tree.close()

    @classmethod
    def of(cls, shop, folder, day=None, language="en", **choices):
        return cls(write_report(shop.workspace, day, language, folder / f"{day}-{language}.html", **choices))

    def section(self, name):
        return self.root.find(f".//section[@id='{name}']")

    def text(self, name):
        return text(self.section(name))

    def rows(self, name):
        """Each table row's cells."""
        return [list(map(text, row)) for row in self.section(name).iterfind(".//tbody/tr")]

    def figure(self, title):
        (found,) = [figure for figure in self.root.iter("figure") if text(figure.find("h3/span")) == title]
        return found

    def tips(self, title):
        return [tip.get("data-tip") for tip in self.figure(title).iterfind(".//i[@data-tip]")]

    @property
    def every_metric(self):
        """The rows of that table, by the metric's code."""
        (table,) = [card for card in self.root.iter("details") if text(card[0]) == "Every metric"]
        return {text(row[0][0]): list(map(text, row[1:])) for row in table.iterfind(".//tbody/tr")}

    @property
    def sections(self):
        return [section.get("id") for section in self.root.iter("section")]

    @property
    def headline(self):
        return text(self.root.find(".//h1"))

    @property
    def tiles(self):
        """By name: the value, the line below it, and the colour."""
        return {
            text(tile[0]): (text(tile[1]), text(tile[2]), tile.get("class").removeprefix("card").strip())
            for tile in self.section("tiles")
        }
