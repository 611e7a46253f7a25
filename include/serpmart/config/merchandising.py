"""The `merchandising` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Merchandising(Section):
    pass
