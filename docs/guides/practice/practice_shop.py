"""The simulated shop of the guides. Run this file to write its logs into the current folder."""

from pathlib import Path

import yaml

from serpmart.simulate import ABTest, BlockedItemLeak, RankerRegression, Scenario, Simulation
from serpmart.workspace import SETTINGS_FILE, Workspace

SCENARIO = Scenario(
    seed=1,
    days=14,
    searches_per_day=2000,
    timezone="Asia/Tokyo",
    effects=[
        ABTest(days=range(7, 14)),
        BlockedItemLeak(days=[13]),
        RankerRegression(days=[13], category="fashion"),
    ],
)


def write_workspace(shop: Simulation, folder: Path) -> None:
    Workspace.create(folder)
    # The environment may name a real shop's server and channel. Simulated figures must reach neither.
    settings = SCENARIO.settings() | {"alerts": {"webhook": False}, "publish": {"postgres": {"enabled": False}}}
    (folder / SETTINGS_FILE).write_text(yaml.safe_dump(settings), encoding="utf-8")
    shop.write(folder / "inbox")


def write_exports(shop: Simulation, folder: Path) -> None:
    """The first day's logs as a team might export them, with some names of its own."""
    folder.mkdir(exist_ok=True)
    day = shop.delivery(0)
    searches = day["searches"].to_pandas().query("surface == 'search'")
    searches = searches[["search_id", "searched_at", "user_id", "query", "item_ids", "page", "user_agent"]]
    searches = searches.rename(columns={"page": "page_no", "user_agent": "ua"})
    searches.to_json(folder / "searches.jsonl", orient="records", lines=True, date_format="iso", force_ascii=False)
    events = day["events"].to_pandas()[["occurred_at", "type", "user_id", "search_id", "item_id"]]
    events = events[events["search_id"].isin(searches["search_id"])]
    events.replace({"type": {"click": "result_click"}}).to_csv(folder / "events.csv", index=False)


if __name__ == "__main__":
    simulation = Simulation(SCENARIO)
    write_workspace(simulation, Path("shop"))
    write_exports(simulation, Path("exports"))
