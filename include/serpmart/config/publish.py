"""The `publish` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Publish(Section):
    pass
