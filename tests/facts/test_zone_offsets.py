from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from serpmart.base.days import DAY, HOUR, MINUTE, from_micros, to_micros, wall_to_utc
from serpmart.facts.variables import zone_offsets

NEW_YEAR = to_micros(datetime(2026, 1, 1, tzinfo=UTC))


def offset_in_force(zone, micros, clock):
    passed = [change["offset"] for change in zone["changes"] if micros >= change[clock]]
    return passed[-1] if passed else zone["offset"]


@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "America/Santiago"])
def test_offsets_agree_with_zoneinfo_around_each_change(name):
    zone = ZoneInfo(name)
    offsets = zone_offsets(zone, NEW_YEAR, NEW_YEAR + 365 * DAY)

    assert len(offsets["changes"]) == 2
    for change in offsets["changes"]:
        for micros in range(change["utc_us"] - 15 * HOUR, change["utc_us"] + 15 * HOUR, 10 * MINUTE):
            true_offset = from_micros(micros).astimezone(zone).utcoffset().total_seconds() * 1e6
            assert offset_in_force(offsets, micros, "utc_us") == true_offset
            assert micros - offset_in_force(offsets, micros, "wall_us") == wall_to_utc(micros, zone)
