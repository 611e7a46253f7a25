"""The base class of every section of `serpmart.yml`, and reading a YAML file into one."""

from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from serpmart.base.errors import UsageError, did_you_mean

_Model = TypeVar("_Model", bound=BaseModel)


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        hint = did_you_mean(name, available_timezones()) or " Use a name such as Asia/Tokyo."
        raise ValueError(f"'{name}' is not a time zone.{hint}") from None
    return name


ZoneName = Annotated[str, AfterValidator(_known_zone)]
# It becomes part of an environment variable's name.
ServerName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$")]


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


class _UniqueKeyLoader(yaml.SafeLoader):
    """Refuses a repeated key. PyYAML would keep the last one, and silently drop a setting or a whole section."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise ValueError(f"'{name}' is set twice, on lines {lines[name]} and {line}. Keep one.")
            lines[name] = line
        return node


def load_yaml(path: Path, model: type[_Model], loader: type = _UniqueKeyLoader, if_wrong: str = "") -> _Model:
    """Read a YAML file into a model. `if_wrong` follows the file's name in the message about a wrong key or value."""
    try:
        return model.model_validate(yaml.load(path.read_bytes(), loader))
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML in UTF-8: {error}") from None
    except ValidationError as error:
        faults = [
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]))
            for fault in error.errors()
        ]
        raise UsageError(f"{path}{if_wrong}: " + "\n".join(faults)) from None
    except ValueError as error:  # a repeated key, or a date that does not exist
        raise UsageError(f"{path}: {error}") from None
