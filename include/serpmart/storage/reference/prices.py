"""The catalogue's prices in one currency, so that no mart adds or averages different ones."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from serpmart.base.currencies import one_currency
from serpmart.config.definitions import Definitions
from serpmart.engines.sql import literal
from serpmart.storage.reference.store import Store
from serpmart.storage.reference.timeline import Files

# The attribute that holds the sign or code that was written with the price, as in `$100` or `100 USD`.
PRICE_UNIT = "price_unit"
_CURRENCY_COLUMNS = ("currency", "currencycode", "pricecurrency")


@dataclass(frozen=True)
class Prices:
    """What to multiply a price by, for each way in which the catalogue names a currency. None makes it unknown."""

    named: str  # SQL for the words that name an item's currency
    rates: dict[str, float | None]

    def converted(self, items: str) -> str:
        cases = " ".join(f"when {literal(words)} then {literal(rate)}" for words, rate in self.rates.items())
        rate = f"case {self.named} {cases} else 1 end" if cases else "1"
        return f"select * replace (price * {rate} as price) from ({items})"


def find_prices(db: DuckDBPyConnection, store: Store, defined: Definitions) -> Prices:
    """Find the rates from the whole stored catalogue, so that they don't depend on which days are built."""
    names = [name for name in store.manifest.attributes if "".join(filter(str.isalpha, name)) in _CURRENCY_COLUMNS]
    if not (names := names + [PRICE_UNIT] * (PRICE_UNIT in store.manifest.attributes)):
        return Prices("", {})
    named = f"concat_ws(' ', {', '.join(f'attributes[{literal(name)}]' for name in names)})"
    shelf = store.manifest.items
    files = [*shelf.undated.values(), *(part.file for part in (*shelf.snapshots, *shelf.changes))]
    rows = Files(db, store.folder, "items").scan(files)
    found = db.sql(f"select distinct {named} from ({rows}) where price is not null order by 1").fetchall()
    codes = {words: one_currency(words) or words.upper() for (words,) in found}
    if defined.currency:
        # A price that names no currency is in the workspace's.
        rates = {words: defined.rates.get(code) for words, code in codes.items() if words}
        return Prices(named, {words: rate for words, rate in rates.items() if rate != 1})
    distinct = set(codes.values()) - {""}
    is_one = len(distinct) <= 1 or one_currency(" ".join(distinct))
    return Prices(named, {} if is_one else dict.fromkeys(codes))
