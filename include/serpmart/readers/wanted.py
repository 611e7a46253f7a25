"""Which columns to take from a file."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from serpmart.config.inputs import Reading

# Two more columns come with every row: why it couldn't be split into columns, if so, and its text.
FAULT = "_fault"
TEXT = "_text"


@dataclass(frozen=True)
class Wanted:
    """The columns to take from a file, by serpmart's names."""

    required: Sequence[str] = ()
    optional: Sequence[str] = ()
    numbers: Collection[str] = ()  # given with a decimal point, whichever mark the file has
    lists: Collection[str] = ()  # left as lists where the file's type is a list
    paths: Mapping[str, str] = field(default_factory=dict)  # where a column is, unless the user's settings say
    has_mixed_rows: bool = False  # the first rows of JSON don't show the keys of the others

    def places(self, reading: Reading) -> dict[str, str]:
        given = {**self.paths, **reading.columns}
        return {name: given.get(name, name) for name in (*self.required, *self.optional)}
