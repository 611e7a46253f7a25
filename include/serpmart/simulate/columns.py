"""Arrow columns from the simulator's numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.simulate.vocabulary import DEVICES
from serpmart.simulate.world import World


def times(micros: np.ndarray | pd.Series) -> pa.Array:
    return pa.array(np.asarray(micros) // 1000, pa.timestamp("ms", "UTC"))


def ids(prefix: str, numbers: np.ndarray | pd.Series, where: np.ndarray | bool = True) -> pa.Array:
    return pc.binary_join_element_wise(prefix, only(numbers, where).cast(pa.string()), "")


def words(choices: Sequence[str | None] | pd.Series, numbers: np.ndarray, where: np.ndarray | bool = True) -> pa.Array:
    return pa.array(np.asarray(choices, dtype=object), pa.string()).take(only(numbers, where))


def only(values: np.ndarray | pd.Series, where: np.ndarray | bool) -> pa.Array:
    """The values in the rows that `where` selects, and NULL in the others."""
    return pa.array(np.asarray(values), mask=~np.broadcast_to(where, len(values)))


def lists(values: pa.Array, lengths: np.ndarray, where: np.ndarray) -> pa.Array:
    offsets = pa.array(np.concatenate([[0], np.cumsum(lengths)]), pa.int32())
    return pa.ListArray.from_arrays(offsets, values, mask=pa.array(~where))


def search_ids(day: int, search: np.ndarray, request: np.ndarray | int = 0) -> pa.Array:
    """Ids of a search's requests. `request` counts its pages from 0, and the requests before them from 7."""
    return ids(f"s{day}-", search * 10 + request)


def identity(world: World, searches: pd.DataFrame, day: int) -> dict[str, pa.Array]:
    """Everyone has a client id, members have a user id once logged in, and only the app logs its sessions."""
    user = searches["user"].to_numpy()
    is_known = world.users["is_member"].to_numpy()[user] & ~searches["is_before_login"].to_numpy()
    return {
        "user_id": ids("u", user, is_known),
        "client_id": ids("c", user),
        "session_id": ids(f"v{day}-", searches["visit"], searches["device"].to_numpy() == DEVICES.index("app")),
    }
