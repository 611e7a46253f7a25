"""The baseline for one day: the usual hand-built job, on pandas, Great Expectations and pytrec_eval.

It does far less than serpmart must.  python pandas_baseline.py INBOX
"""

import sys
import tempfile
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe
import pandas as pd
import pytrec_eval

inbox = Path(sys.argv[1])


def read(folder: str, time_column: str) -> pd.DataFrame:
    files = sorted((inbox / folder).glob("*.jsonl"))
    rows = pd.concat(pd.read_json(f, lines=True, engine="pyarrow") for f in files)
    rows[time_column] = pd.to_datetime(rows[time_column], format="ISO8601")
    if "client_id" in rows:
        rows["user_id"] = rows.user_id.fillna(rows.client_id)
    return rows.sort_values(time_column)


searches = read("searches", "searched_at").drop_duplicates("search_id")
events = read("events", "occurred_at").drop_duplicates("event_id")
clicks = events[events.type == "click"].astype({"position": int})

serp = searches.drop(columns="item_ids")
opens = ~(serp.groupby("user_id").searched_at.diff() <= pd.Timedelta(minutes=30))
serp["session"] = opens.groupby(serp.user_id).cumsum()
serp = serp.join(clicks.groupby("search_id").position.agg(clicks="size", first_click="first"), on="search_id")
impression = searches[["search_id", "item_ids"]].explode("item_ids").dropna().rename(columns={"item_ids": "item_id"})
impression["position"] = impression.groupby(level=0).cumcount() + 1
impression = impression.merge(clicks[["search_id", "position", "dwell_ms"]], how="left")
conversion = pd.merge_asof(
    events.loc[events.type == "purchase", ["event_id", "occurred_at", "user_id", "item_id", "revenue"]],
    clicks[["occurred_at", "user_id", "item_id", "search_id"]],
    on="occurred_at",
    by=["user_id", "item_id"],
)

context = gx.get_context(mode="ephemeral")
context.variables.progress_bars = {"globally": False}
batches = (
    context.data_sources.add_pandas("day").add_dataframe_asset("facts").add_batch_definition_whole_dataframe("all")
)
checks = {
    "serp": (
        serp,
        [
            gxe.ExpectColumnValuesToBeUnique(column="search_id"),
            gxe.ExpectColumnValuesToBeBetween(column="latency_ms", min_value=0),
        ],
    ),
    "impression": (
        impression,
        [
            gxe.ExpectColumnValuesToNotBeNull(column="item_id"),
            gxe.ExpectColumnValuesToBeBetween(column="position", min_value=1),
        ],
    ),
    "conversion": (conversion, [gxe.ExpectColumnValuesToBeUnique(column="event_id")]),
}
with tempfile.TemporaryDirectory() as scratch:
    for name, (frame, expectations) in checks.items():
        assert batches.get_batch({"dataframe": frame}).validate(gx.ExpectationSuite(name, expectations)).success
        frame.to_parquet(f"{scratch}/{name}.parquet")

qrels: dict[str, dict[str, int]] = {}
for search_id, item_id in zip(clicks.search_id.tolist(), clicks.item_id.tolist(), strict=True):
    qrels.setdefault(search_id, {})[item_id] = 1
run = {
    search_id: {item: -float(rank) for rank, item in enumerate(items)}
    for search_id, items in zip(searches.search_id.tolist(), searches.item_ids.tolist(), strict=True)
    if search_id in qrels
}
scores = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10", "P.10"}).evaluate(run)
by_item = impression.groupby("item_id").dwell_ms.agg(["size", "count"])
by_query = serp.groupby("query").clicks.agg(["size", "count"])
print(
    len(serp),
    serp.user_id.nunique(),
    serp.clicks.notna().mean(),
    (1 / serp.first_click).sum() / len(serp),
    serp.latency_ms.quantile(0.95),
    sum(s["ndcg_cut_10"] for s in scores.values()) / len(serp),
)
