"""Measures of a whole run that use no judgments: coverage, novelty, intra-list diversity and Gini."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from serpmart.base.errors import DataError, UsageError, did_you_mean
from serpmart.engines.sql import identifier
from serpmart.metrics.ranking.names import VarietyChoice
from serpmart.readers import parse
from serpmart.readers.content import fold
from serpmart.readers.rankings import plain, tables
from serpmart.readers.rankings.roles import ITEM_COLUMNS, USER_COLUMNS
from serpmart.readers.rankings.sources import Reader, Source, name_of
from serpmart.readers.rankings.tables import Columns


@dataclass(frozen=True)
class _Items:
    """Arrays by item number. Number 0 stands for every item that is in neither the training set nor the catalogue."""

    in_catalogue: np.ndarray
    novelty: np.ndarray
    features: list[np.ndarray]  # a number for each distinct value


@dataclass(frozen=True)
class _Lists:
    """A list's number and an item's number for each slot of the top k."""

    owner: np.ndarray
    item: np.ndarray


def _exposure(lists: _Lists, items: _Items) -> np.ndarray:
    return np.bincount(lists.item, minlength=len(items.in_catalogue))[items.in_catalogue]


def _coverage(lists: _Lists, items: _Items) -> float:
    return float(np.mean(_exposure(lists, items) > 0))


def _gini(lists: _Lists, items: _Items) -> float:
    counts = np.sort(_exposure(lists, items)).astype(float)
    return np.sum((2 * np.arange(len(counts)) + 1 - len(counts)) * counts) / max(len(counts) * counts.sum(), 1)


def _novelty(lists: _Lists, items: _Items) -> float:
    return float(np.mean(np.bincount(lists.owner, items.novelty[lists.item]) / np.bincount(lists.owner)))


def _diversity(lists: _Lists, items: _Items) -> float:
    """No pair is formed: a value that a list holds n times gives n × (n − 1) ordered pairs that are alike."""
    is_known, lengths = items.in_catalogue[lists.item], np.bincount(lists.owner)
    owner, item = lists.owner[is_known], lists.item[is_known]
    known = np.bincount(owner, minlength=len(lengths))
    pairs, unlike = known * (known - 1), np.zeros(len(lengths))
    for values in items.features:
        size = values.max() + 1
        keys, counts = np.unique(owner * size + values[item], return_counts=True)
        unlike += pairs - np.bincount(keys // size, counts * (counts - 1), len(lengths))
    return np.sum(unlike / np.maximum(pairs, 1)) / max(np.sum((pairs > 0) | (lengths == 1)), 1)


_MEASURES: dict[str, Callable[[_Lists, _Items], float]] = {
    "coverage": _coverage,
    "novelty": _novelty,
    "diversity": _diversity,
    "gini": _gini,
}


class Variety:
    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        reader: Reader,
        note: Callable[[str], None],
        choices: Mapping[str, VarietyChoice],
    ) -> None:
        self._db, self._reader, self._note, self.choices = db, reader, note, choices

    def read_items(self, train: "Source | None", items: "Source | None", features: Sequence[str]) -> None:
        """The catalogue is `items` or, without it, the items of `train`."""
        needs = {choice.name for choice in self.choices.values()}
        if "novelty" in needs and train is None:
            raise UsageError("novelty needs the interactions that the model learned from: add --train FILE.")
        if "diversity" in needs and items is None:
            raise UsageError("diversity needs the items' features: add --items FILE.")
        if train is None and items is None:
            raise UsageError(f"{min(needs)} needs the catalogue: add --items FILE, or --train FILE to use its items.")
        self._db.execute("create table audience (item_id text, users bigint)")
        users = self._read_train(train) if train is not None and ("novelty" in needs or items is None) else 1
        if items is None:
            self._db.execute("create view catalogue as select item_id from audience")
        codes = self._read_catalogue(items, features, "diversity" in needs) if items is not None else []
        self._db.execute(f"""
            create table item_numbers as
            select item_id, row_number() over () as item_no, catalogue.item_id is not null as in_catalogue,
                log2({users} / coalesce(users, 1)) as novelty {"".join(f", coalesce({c}, 0) as {c}" for c in codes)}
            from catalogue full join audience using (item_id)""")
        found = self._db.execute("select * exclude (item_id) from item_numbers order by item_no").fetchnumpy()
        self._items = _Items(
            np.insert(found["in_catalogue"], 0, False),
            np.insert(found["novelty"], 0, np.log2(users)),
            [np.insert(found[code], 0, 0) for code in codes],
        )

    def measure(self, rows: str, name: str) -> dict[str, float]:
        """Measure all the lists in a query of list_key, item_id and score."""
        cutoffs = {choice.k for choice in self.choices.values()}
        lists, _ = self._fetch(f"select list_key, item_id from ({rows})")
        if not len(lists.item):
            raise DataError(f"{name} holds no results.")
        if unknown := np.sum(~self._items.in_catalogue[lists.item]):
            if unknown == len(lists.item):
                raise DataError(f"{name} lists no item of the catalogue. Check that both sides spell item ids alike.")
            self._note(f"{name}: {unknown:,} listed items are not in the catalogue, and count only in novelty.")
        tops = dict.fromkeys(cutoffs, lists)
        # Only lists that a cutoff shortens need sorting.
        if np.bincount(lists.owner).max() > min(cutoffs):
            lists, found = self._fetch(f"""
                select list_key, item_id,
                    row_number() over (partition by list_key order by score desc, item_id desc) as place
                from ({rows}) qualify place <= {max(cutoffs)}""")
            tops = {k: _Lists(lists.owner[top], lists.item[top]) for k in cutoffs for top in [found["place"] <= k]}
        # Rounded, so that the last digits don't depend on the order of the lists.
        return {
            label: round(float(_MEASURES[choice.name](tops[choice.k], self._items)), 12)
            for label, choice in self.choices.items()
        }

    def _fetch(self, rows: str) -> tuple[_Lists, dict[str, np.ndarray]]:
        """Number the lists and the items. The query's other columns are returned beside them."""
        found = self._db.execute(f"""
            select slots.* exclude (item_id), coalesce(item_no, 0) as item
            from ({rows}) as slots left join item_numbers using (item_id)""").fetchnumpy()
        # A list's rows are mostly stored together, so only the first of each stretch is looked up.
        keys = found["list_key"]
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))[: len(keys)]
        owner = np.repeat(np.unique(keys[starts], return_inverse=True)[1], np.diff(starts, append=len(keys)))
        return _Lists(owner, found["item"]), found

    def _read_train(self, source: Source) -> int:
        """Fill `audience` with each item's number of users, and return the number of all users."""

        def store(pairs: str) -> None:
            counts = f"select item_id, count(distinct user_id) from ({pairs}) group by rollup (item_id)"
            self._db.execute(f"insert into audience {counts}")

        def store_text(rows: str, found: list[str]) -> None:
            store(f"select {_required_id('user_id')} as user_id, {_required_id('item_id')} as item_id from ({rows})")

        with self._reader.opened(source, name_of(source, "train")) as given:
            if not (isinstance(given, Path) and plain.read_pairs(self._db, given, store)):
                tables.read(self._db, given, Columns({"user_id": USER_COLUMNS, "item_id": ITEM_COLUMNS}), store_text)
            ((users,),) = self._db.execute("delete from audience where item_id is null returning users").fetchall()
            if not users:
                raise DataError("it has no rows")
        return users

    def _read_catalogue(self, source: Source, features: Sequence[str], needs_features: bool) -> list[str]:
        """Create `catalogue`, and return the names of its columns that number a feature's values."""
        name, codes = name_of(source, "items"), list[str]()

        def store(rows: str, found: list[str]) -> None:
            chosen = _choose_features([column for column in found if column != "item_id"], features, needs_features)
            if chosen and not features:
                self._note(f"{name}: diversity compares {', '.join(chosen)}. Choose columns with --feature.")
            codes.extend(f"feature_{number}" for number in range(len(chosen)))
            ranks = "".join(
                f", dense_rank() over (order by {parse.label(identifier(column))}) as {code}"
                for column, code in zip(chosen, codes, strict=True)
            )
            self._db.execute(
                f"create table catalogue as select distinct {_required_id('item_id')} as item_id{ranks} from ({rows})"
            )
            repeated = "select item_id from catalogue group by all having count(*) > 1 order by 1 limit 1"
            for (item,) in self._db.execute(repeated).fetchall():
                raise DataError(f"the item {item!r} has rows with different features. Keep one")

        self._reader.read_table(source, name, Columns({"item_id": ITEM_COLUMNS}, keep_others=needs_features), store)
        return codes


def _choose_features(columns: list[str], features: Sequence[str], are_needed: bool) -> list[str]:
    if not are_needed:
        return []
    by_name = {fold(column): column for column in columns}
    for feature in features:
        if fold(feature) not in by_name:
            raise DataError(f"it has no column {feature}.{did_you_mean(feature, columns)}")
    if not columns:
        raise DataError("it has no column beside item_id, so diversity has nothing to compare")
    named = [by_name[name] for name in dict.fromkeys(map(fold, features or ["category"])) if name in by_name]
    return named or columns


def _required_id(column: str) -> str:
    return f"coalesce({parse.id_text(column)}, error('a row has no usable {column}'))"
