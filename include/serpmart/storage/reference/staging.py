"""Writing the reference tables of a window, for the build of a chunk."""

from serpmart.base.days import DAY
from serpmart.base.tables import Table
from serpmart.engines import memory_budget
from serpmart.engines.duck import DuckEngine, connect
from serpmart.engines.sql import literal
from serpmart.storage.chunk import Chunk
from serpmart.storage.reference.lists import values_of, with_first_values
from serpmart.storage.reference.prices import find_prices
from serpmart.storage.reference.store import FOREVER, Store
from serpmart.storage.reference.tables import BLOCKED_ITEMS, BLOCKLIST, INDEXING, INPUTS, ITEMS
from serpmart.storage.reference.versions import Window
from serpmart.workspace import Workspace

# An index can go on showing an item that has left the catalogue, so its last attributes still block it this long.
_REMEMBERED = 30 * DAY
# A line with several attributes covers the versions that have them all, in any letter case. In a list, any value does.
_BLOCKED_ITEMS = f"""
    select unnest({values_of("item_id")}) as item_id, reason, valid_from_us, valid_to_us
    from lines where item_id is not null
    union
    select item_id, reason, greatest(line_from_us, valid_from_us) as from_us, least(line_to_us, valid_to_us) as to_us
    from (
        select * exclude (value), unnest({values_of("value")}) as one
        from (
            select content, reason, valid_from_us as line_from_us, valid_to_us as line_to_us,
                cardinality(attributes) as conditions, unnest(map_entries(attributes), recursive := true)
            from lines
        )
    ) as wanted
    join (
        select * exclude (value), unnest({values_of("value")}) as one
        from (
            select item_id, valid_from_us, valid_to_us, key,
                case key
                    when 'category' then category when 'parent_item_id' then parent_item_id else attributes[key]
                end as value
            from remembered_items, (select distinct unnest(map_keys(attributes)) as key from lines)
        )
    ) as held on wanted.key = held.key and lower(wanted.one) = lower(held.one)
    group by content, reason, conditions, line_from_us, line_to_us, item_id, valid_from_us, valid_to_us
    having count(distinct wanted.key) = conditions and from_us < to_us"""


def _remembered_items(window: Window) -> str:
    if not window.db.execute("from lines where item_id is null limit 1").fetchall():
        return "from ref_items where false"
    longer = Window(window.db, window.store, window.zone, window.start_us - _REMEMBERED, window.end_us)
    next_us = f"lead(valid_from_us, 1, {window.end_us}) over (partition by item_id order by valid_from_us)"
    return f"select * replace (least({next_us}, valid_to_us + {_REMEMBERED}) as valid_to_us) from ({longer.items()})"


def open_database(workspace: Workspace) -> DuckEngine:
    settings = workspace.settings
    spill = workspace.state if workspace.is_writable else None
    return DuckEngine(connect(spill, memory_budget(settings), settings.resources.threads))


def write_window(
    workspace: Workspace, store: Store, start_us: int, end_us: int, chunk: Chunk, only_latest_indexing: bool
) -> None:
    with open_database(workspace) as engine:

        def write(table: Table, rows: str) -> None:
            for file in chunk.files(table):
                file.unlink()
            engine.write(table, rows, chunk.table_folder(table), chunk.days)
            engine.attach(table, chunk.files(table))

        window = Window(engine.db, store, workspace.settings.zone, start_us, end_us)
        prices = find_prices(engine.db, store, workspace.settings.definitions)
        write(ITEMS, with_first_values(prices.converted(window.items())))
        write(INDEXING, window.latest_indexing() if only_latest_indexing else window.indexing())
        engine.cache("lines", window.blocklist())
        write(BLOCKLIST, "from lines")
        engine.view("remembered_items", _remembered_items(window))
        write(BLOCKED_ITEMS, _BLOCKED_ITEMS)
        starts = ", ".join(f"({literal(name)}, {since})" for name, since in window.known_since().items())
        write(INPUTS, f"from (values {starts}) as inputs (input, valid_from_us) where valid_from_us < {FOREVER}")
