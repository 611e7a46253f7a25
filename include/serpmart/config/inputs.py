"""The `inputs` section of `serpmart.yml`."""

from serpmart.config.base import Section


class Inputs(Section):
    pass
