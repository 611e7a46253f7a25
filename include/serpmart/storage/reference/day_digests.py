"""A digest of what the reference data says about each day, so that an edit marks only the days that it changes."""

from datetime import date
from hashlib import sha256
from itertools import accumulate

from serpmart.base.days import day_end, day_range, day_start
from serpmart.base.digests import digest_of
from serpmart.base.durable import read_json, write_json
from serpmart.storage.reference.prices import find_prices
from serpmart.storage.reference.staging import open_database
from serpmart.storage.reference.store import Store
from serpmart.storage.reference.versions import Window
from serpmart.workspace import Workspace


def cached_digests(workspace: Workspace, store: Store, days: list[date]) -> dict[date, str]:
    """Return each day's digest. It is cached until the store or the settings change."""
    file = store.folder / "digests.json"
    settings = workspace.settings
    state = sha256(
        f"{settings.timezone} {settings.definitions.rates} {store.manifest.model_dump_json()}".encode()
    ).hexdigest()
    remembered = read_json(file) or {}
    known = remembered["days"] if remembered.get("state") == state else {}
    if missing := [day for day in days if str(day) not in known]:
        known |= _compute(workspace, store, day_range(min(missing), max(missing)))
        if workspace.is_writable:
            write_json(file, {"state": state, "days": known})
    return {day: known[str(day)] for day in days}


def _compute(workspace: Workspace, store: Store, days: list[date]) -> dict[str, str]:
    """Sums of row digests: of the rows that hold as a day starts, and of whatever happens within it."""
    zone = workspace.settings.zone
    with open_database(workspace) as engine:
        window = Window(engine.db, store, zone, day_start(days[0], zone), day_end(days[-1], zone))
        window.items()
        engine.db.execute(
            "create table days as select unnest(?) as start_us, unnest(range(?)) as number",
            [[day_start(day, zone) for day in days], len(days)],
        )
        sums = engine.db.execute(f"""
            with spans as (
                select cast(content as hugeint) as content, valid_from_us, valid_to_us
                from (from item_versions union all by name from ({window.blocklist()}))
            ),
            steps as (
                select valid_from_us as at_us, content as step, true as is_lasting from spans
                union all select valid_to_us, -content, true from spans where valid_to_us < {window.end_us}
                union all select indexed_us, md5_number_lower(concat(item_id, '/', changed_us)), false
                from ({window.indexing()})
            ),
            instants as (select at_us, is_lasting, sum(step) as step from steps group by all having sum(step) <> 0)
            select number,
                coalesce(sum(step) filter (where is_lasting), 0),
                coalesce(sum(step) filter (where is_lasting and at_us = start_us), 0),
                coalesce(sum(md5_number_lower(concat(at_us, '/', step))) filter (
                    where at_us > start_us or not is_lasting
                ), 0)
            from instants asof join days on at_us >= start_us
            group by number""").fetchall()
        known_since = window.known_since()
        rates = find_prices(engine.db, store, workspace.settings.definitions).rates
    by_day = {number: rest for number, *rest in sums}
    rows = [by_day.get(number, [0, 0, 0]) for number in range(len(days))]
    levels = accumulate((net for net, _, _ in rows), initial=0)
    digests = {}
    for day, level, (_, at_start, within) in zip(days, levels, rows, strict=False):
        known = [name for name in ("blocklist", "indexed_at") if known_since[name] < day_end(day, zone)]
        facts = (level + at_start, within, known, *rates.items())
        digests[str(day)] = digest_of(facts) if any(facts) else ""
    return digests
