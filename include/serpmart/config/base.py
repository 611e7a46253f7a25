"""What every section of `serpmart.yml` shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from serpmart.base.errors import did_you_mean


class Section(BaseModel):
    """A field's docstring is its comment in a new `serpmart.yml` and its entry in the settings reference."""

    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        # A heading with everything below it commented out is None.
        if given is None:
            return {}
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'.{did_you_mean(str(key), cls.model_fields)}")
        return given
