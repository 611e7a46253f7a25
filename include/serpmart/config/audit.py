"""The `audit` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Audit(Section):
    pass
