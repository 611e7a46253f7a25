"""The `alerts` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Alerts(Section):
    pass
