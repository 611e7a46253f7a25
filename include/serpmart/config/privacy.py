"""The `privacy` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Privacy(Section):
    pass
