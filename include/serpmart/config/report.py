"""The `report` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Report(Section):
    pass
