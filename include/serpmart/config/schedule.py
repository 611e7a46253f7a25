"""The `schedule` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Schedule(Section):
    pass
