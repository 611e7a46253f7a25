"""The `offline` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Offline(Section):
    pass
