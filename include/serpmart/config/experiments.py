"""The `experiments` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Experiments(Section):
    pass
