"""Whether times are read in the right zone: by the quiet hours of the day, and by how soon clicks follow searches."""

from collections.abc import Iterator

from serpmart.base.days import HOUR, MINUTE, utc_offset
from serpmart.check.events import of_kind
from serpmart.check.results import Finding, Result
from serpmart.check.trial import Trial

_ENOUGH_SEARCHES = 200
_ENOUGH_CLICKS = 5
_QUIET_HOURS = 5
_USUAL_QUIET_HOUR = 4  # the middle of the quiet hours
_NIGHT = range(8)


def check_hours(trial: Trial, result: Result) -> Iterator[Finding]:
    counts = dict(trial.db.sql("select hour(local_time), count(*) from searches where is_spread group by 1").fetchall())
    if not counts:
        return
    result.hours = hours = [counts.get(hour, 0) for hour in range(24)]
    first, last, folders = trial.one("select min(at_us), max(at_us), list(distinct folder) from searches")
    is_spread = all(cut.covers_file for name in folders for cut in trial.sampled[name].cuts.values())
    result.covers_day = is_spread and last - first >= 20 * HOUR
    around = range(-(_QUIET_HOURS // 2), _QUIET_HOURS // 2 + 1)
    fewest, middle = min((sum(hours[(hour + step) % 24] for step in around), hour) for hour in range(24))
    has_quiet_hours = sum(hours) >= _ENOUGH_SEARCHES and fewest / _QUIET_HOURS < sum(hours) / 24 / 2
    if not (result.covers_day and has_quiet_hours) or middle in _NIGHT:
        return
    zone, offset = trial.settings.timezone, utc_offset(first, trial.settings.zone) / HOUR
    text = f"Searches are fewest around {middle}:00 in {zone}, and not at night."
    if _folders_without_zone(trial, "searches") and round(middle + offset) % 24 in _NIGHT:
        bare = sorted({*_folders_without_zone(trial, "searches"), *_folders_without_zone(trial, "events")})
        yield Finding(f"{text} Their times have no zone, and are probably in UTC.", _in_utc(trial, bare))
        return
    likely = round(offset + _USUAL_QUIET_HOUR - middle + 11) % 24 - 11
    advice = f"If your users are near UTC{likely:+}, set timezone to their zone."
    for folder in _folders_without_zone(trial, "searches"):
        advice += f" The times have no zone, so set {trial.section(folder)}.timezone to the one that they are in."
    yield Finding(f"{text} {advice}")


def check_click_delay(trial: Trial) -> Iterator[Finding]:
    for clicks, searches, delay, moment in trial.db.sql(f"""
        select events.folder, searches.folder, cast(median(events.at_us - searches.at_us) as bigint), min(events.at_us)
        from events join (
            select search_id, min(folder) as folder, min(at_us) as at_us from searches group by search_id
        ) as searches using (search_id)
        where {of_kind(trial, "click")} group by 1, 2 having count(*) >= {_ENOUGH_CLICKS} order by 1, 2""").fetchall():
        if abs(delay) < 25 * MINUTE:
            continue
        hours, offset = round(abs(delay) / HOUR * 4) / 4, utc_offset(moment, trial.settings.zone)
        side = "before" if delay < 0 else "after"
        text = f"inbox/{clicks}: clicks come {hours:g} hours {side} their searches, so one log is in another zone."
        # A time in UTC that is read as a local one is early by the zone's offset.
        for input, folder, shift in (("events", clicks, -offset), ("searches", searches, offset)):
            if abs(delay - shift) < 10 * MINUTE and folder in _folders_without_zone(trial, input):
                yield Finding(f"{text} Times in inbox/{folder} have none, and fit UTC.", _in_utc(trial, [folder]))
                break
        else:
            bare = {*_folders_without_zone(trial, "searches"), *_folders_without_zone(trial, "events")}
            settings = " or ".join(f"{trial.section(name)}.timezone" for name in sorted(bare & {clicks, searches}))
            advice = f"Set {settings}." if settings else "Both name a zone, so correct the wrong one in a SELECT."
            yield Finding(f"{text} {advice}")


def _folders_without_zone(trial: Trial, input: str) -> list[str]:
    found = trial.db.sql(f"select folder from {input} group by folder having avg(has_zone::int) < 0.5 order by folder")
    return [folder for (folder,) in found.fetchall()]


def _in_utc(trial: Trial, folders: list[str]) -> dict[tuple[str, ...], str]:
    return {(*trial.section(folder).split("."), "timezone"): "UTC" for folder in folders}
