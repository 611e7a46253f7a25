"""The cumulative marts under any order of publishes. The lake here is tables in the engine, so that many are cheap."""

import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from serpmart.base.errors import UsageError
from serpmart.engines.duck import DuckEngine, connect
from serpmart.engines.sql import is_in, literal
from serpmart.experiments.marts import listing as experiments
from serpmart.marts.mart import DailyMart, DayContext, SpanContext
from serpmart.pipeline.catalog import all_tables
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.reference.tables import ITEMS
from tests.support import REPOSITORY, Shop

MARTS = ("mart_experiment_daily", "mart_interleaving_daily", "mart_policy_daily")
DETAILS = ("mart_experiment_decision_daily", "mart_experiment_segment_daily")


def day(number):
    return date(2026, 12, 1) + timedelta(days=int(number))


class Lake:
    def __init__(self, root, **settings):
        self.workspace = Shop(root, segments=["device"], experiments={"policies": {"even": "0.5"}} | settings).workspace
        self.marts = experiments.marts(self.workspace.settings)
        self.tables = fact_tables() | {mart.table.name: mart.table for mart in self.marts}
        self.db = connect(threads=1)
        self.engine = DuckEngine(self.db)
        self.days, self.first_day_with_facts, self.attached = [], None, []
        for name, table in self.tables.items():
            self.engine.cache(f"lake_{name}", self.engine.no_rows(table))

    def replan(self, **plans):
        self.workspace = Shop(
            self.workspace.root / "replanned", segments=["device"], experiments={"plans": plans}
        ).workspace
        return self

    def attach(self, table, first=None, last=None, name=None):
        self.attached.append(table)
        self.first_read[table] = min(self.first_read.get(table, date.max), first or date.min)
        within = f"between {literal(first or date(2000, 1, 1))} and {literal(last or date.max)}"
        self.engine.view(name or table, f"from lake_{table} where {self.tables[table].day_column} {within}")

    def replace(self, table, days, rows):
        if isinstance(rows, pd.DataFrame):
            self.engine.put("frame", rows)
            rows = "from frame"
        self.engine.cache("fresh", self.engine.typed(table.columns, rows) if rows else self.engine.no_rows(table))
        self.db.execute(f"delete from lake_{table.name} where {is_in(table.day_column, days)}")
        self.db.execute(f"insert into lake_{table.name} from fresh where {is_in(table.day_column, days)}")

    def publish(self, searches, numbers):
        """Make these days hold their part of `searches`, each of which shows two items."""
        days = [day(number) for number in numbers]
        self.days, self.attached = sorted({*self.days, *days}), []
        self.first_read = {}
        self.engine = DuckEngine(self.db)
        self.engine.attach(ITEMS, [])
        self.engine.attach(all_tables(self.workspace.settings)["mart_search_daily"], [])
        self.engine.put("given", searches)
        common = "search_date, id as first_serp_id, id as serp_id, 's' as surface, user_id, true as is_counted"
        labels = "case when experiment is not null then map {experiment: variant} end as experiments"
        labels += ", map {'device': ['ios', 'web', null][1 + id % 3]} as segments"
        noon = "search_date + time '12:00'"
        facts = {
            "fct_search": f"select {common}, {labels}, clicks, revenue from given",
            "fct_serp": f"""
                select {common}, {labels}, false as is_bot, false as is_failed, {noon} as searched_at from given""",
            # Some purchases come before the search, and some up to two days after it. Orders span days.
            "fct_conversion": f"""
                select search_date as metric_date, id as event_key, id as serp_id, revenue,
                    if(id % 7 = 0, 'another', user_id) as user_id, cast(id % 3 as string) as order_id,
                    {noon} + to_hours(id % 50 - 5) as occurred_at, cast(occurred_at as date) as conversion_date
                from given""",
            "fct_impression": f"""
                select {common}, position, clicks = position as is_clicked,
                    if(experiment = 'ab', 0.4, null) as propensity,
                    if(experiment = 'draft', ['a', 'b'][1 + (id + position) % 2], null) as team
                from given, (values (1), (2)) as positions (position)""",
        }
        for name, table in fact_tables().items():
            rows = f"{self.engine.no_rows(table)} union all by name {facts[name]}" if name in facts else None
            self.replace(table, days, rows)
            self.engine.view(name, f"from lake_{name} where {is_in(table.day_column, days)}")
        for mart in sorted(self.marts, key=lambda mart: not isinstance(mart, DailyMart)):
            table = mart.table
            if isinstance(mart, DailyMart):
                self.replace(table, days, mart.build(DayContext(self.engine, self.workspace, days)))
                self.engine.view(table.name, f"from lake_{table.name} where {is_in('metric_date', days)}")
            elif restated := mart.build(SpanContext(self.engine, self.workspace, days, self)):
                self.replace(table, restated.days, restated.rows)
        return self

    def rows(self, name):
        return self.engine.frame(f"from lake_{name} order by {', '.join(self.tables[name].key)}")


def traffic(seed, schedule):
    """`schedule` gives each day's experiments. Some users cross arms, and some searches have no user."""
    random = np.random.default_rng(seed)
    frames = []
    for number, names in schedule.items():
        users = random.integers(300, size=400)
        experiment = random.choice(np.array([*names, None]), 400)
        arm = np.where((users + (random.random(400) < 0.01)) % 2, "new", "control")
        frames.append(
            pd.DataFrame(
                {
                    "search_date": day(number),
                    "id": 1000 * number + np.arange(400),
                    "user_id": np.where(users < 5, None, users.astype(str)),
                    "experiment": pd.Series(experiment, dtype="str"),
                    "variant": np.where(experiment == "draft", "mixed", arm),
                    "clicks": random.integers(3, size=400),
                    "revenue": users * random.random(400),
                }
            )
        )
    return pd.concat(frames)


def starts(lake, experiment, mart=MARTS[0]):
    rows = lake.rows(mart).query("experiment == @experiment")
    return {(row.metric_date - day(0)).days: (row.start_date - day(0)).days for row in rows.itertuples()}


def days_with(lake, caveat, mart=MARTS[0]):
    return {row.metric_date for row in lake.rows(mart).itertuples() if caveat in str(row.caveats)}


def assert_same(lake, expected):
    for name in (*MARTS, *DETAILS):
        assert len(expected.rows(name))
        pd.testing.assert_frame_equal(lake.rows(name), expected.rows(name), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_days_ends_as_one_publish_does(tmp_path, seed):
    schedule = {0: [], 1: [], 2: ["ab"], 3: ["ab", "draft", "late"], 5: ["ab", "late"], 6: ["draft", "late"]}
    searches = traffic(seed, schedule)
    lake = Lake(tmp_path / "pieces")
    for numbers in np.array_split(np.random.default_rng(seed).permutation(list(schedule)), 4):
        lake.publish(searches, sorted(numbers))
    whole = Lake(tmp_path / "whole").publish(searches, schedule)
    assert whole.rows(MARTS[0])["variance_reduction"].max() > 0.1
    assert_same(lake, whole)


def test_units_that_are_summed_in_parts_give_the_same_results(tmp_path, monkeypatch):
    schedule = {0: [], 1: ["ab", "draft"], 2: ["ab", "draft"]}
    searches = traffic(0, schedule)
    whole = Lake(tmp_path / "whole").publish(searches, schedule)
    monkeypatch.setattr(DuckEngine, "parts_for", lambda engine, size: 3)
    assert_same(Lake(tmp_path / "parts").publish(searches, schedule), whole)


def test_night_after_night_reads_only_recent_days_and_ends_as_one_publish_does(tmp_path):
    schedule = {number: ["ab"] if number >= 2 else [] for number in range(14)} | {3: ["ab", "draft"]}
    searches, lake = traffic(0, schedule), Lake(tmp_path / "nights")
    lake.publish(searches, range(10))
    for number in range(10, 14):
        lake.publish(searches, [number - 1, number])
    assert lake.first_read["state_experiment_user"] >= day(6)
    assert "fct_search" not in lake.attached
    assert_same(lake, Lake(tmp_path / "whole").publish(searches, schedule))

    # A user is removed from early days, which the saved totals include.
    others = searches[(searches["user_id"] != "77") | (searches["search_date"] > day(5))]
    assert len(others) < len(searches)
    lake.publish(others, range(6)).publish(others, [13])
    assert_same(lake, Lake(tmp_path / "others").publish(others, schedule))


def test_saved_totals_are_not_used_after_the_plan_changes(tmp_path):
    schedule = {number: ["ab"] if number >= 2 else [] for number in (0, 1, 2, 3, 12, 13)}
    searches = traffic(0, schedule)
    lake = Lake(tmp_path / "edited").publish(searches, schedule).publish(searches, [13])
    lake.replan(ab={"cuped_days": 1}).publish(searches, [13])
    whole = Lake(tmp_path / "whole").replan(ab={"cuped_days": 1}).publish(searches, schedule)
    found, expected = (rows[rows["metric_date"] == day(13)] for rows in (lake.rows(MARTS[0]), whole.rows(MARTS[0])))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6)


def test_days_stored_without_exposure_times_or_segments_give_the_same_results(tmp_path):
    schedule = {number: ["ab", "draft"] for number in (0, 1, 9, 10)}
    searches = traffic(0, schedule)
    lake = Lake(tmp_path / "upgraded").publish(searches, [0, 1, 9])
    lake.db.execute("update lake_state_experiment_user set exposed_at = null, entry = null")
    assert_same(lake.publish(searches, [10]), Lake(tmp_path / "whole").publish(searches, schedule))


def test_a_late_day_before_the_start_brings_the_purchases_that_are_stored_under_it(tmp_path):
    searches = traffic(0, {0: [], 1: ["ab", "draft"], 2: ["ab"]})
    lake, whole = (Lake(tmp_path / name).replan(ab={"cuped_days": 0}) for name in ("pieces", "whole"))
    lake.publish(searches, [1, 2]).publish(searches, [0])
    pd.testing.assert_frame_equal(lake.rows(MARTS[0]), whole.publish(searches, [0, 1, 2]).rows(MARTS[0]), rtol=1e-6)


def test_taking_back_an_experiments_first_day_or_all_of_it_restates_the_rest(tmp_path):
    first = traffic(0, {0: ["ab", "draft", "gone"]})
    later = traffic(1, {18: [], 20: ["ab", "draft"], 21: ["ab"]})
    lake = Lake(tmp_path / "retracted").publish(pd.concat([first, later]), [0, 18, 20, 21]).publish(later, [0])
    assert_same(lake, Lake(tmp_path / "clean").publish(later, [18, 20, 21]))


def test_an_experiment_that_ended_or_passed_ninety_days_is_not_read_again(tmp_path):
    schedule = {0: ["ended", "forever", "draft"]} | {number: ["forever"] for number in (25, 50, 75, 89, 90, 91)}
    searches = traffic(0, schedule)
    lake = Lake(tmp_path).publish(searches, [0, 25, 50, 75, 89])
    assert days_with(lake, "limit_reached") == set()
    assert days_with(lake.publish(searches, [90]), "limit_reached") == {day(89)}
    lake.publish(searches, [91])
    assert not {"state_experiment_user", "state_interleaving_user", "fct_search"} & set(lake.attached)
    assert lake.rows(MARTS[0]).groupby("experiment")["metric_date"].max().to_dict() == {
        "ended": day(25),
        "forever": day(89),
    }
    lake.replan(forever={"end": day(120)}).publish(searches, [91])
    assert (days_with(lake, "limit_reached"), starts(lake, "forever")[91]) == (set(), 0)


@pytest.mark.parametrize("order", [(0, 1, 30, 60, 150), (150, 30, 0, 60, 1)])
def test_four_weeks_without_a_search_start_a_new_run_whatever_the_order(tmp_path, order):
    both = ["ab", "draft"]
    searches = traffic(0, {0: both, 1: ["ab"], 30: ["ab"], 60: both, 150: both})
    lake = Lake(tmp_path / "pieces")
    for number in order:
        lake.publish(searches, [number])
    assert starts(lake, "ab") == {0: 0, 1: 0, 30: 30, 60: 60, 150: 150}
    assert starts(lake, "draft", MARTS[1]) == {0: 0, 60: 60, 150: 150}
    assert_same(lake, Lake(tmp_path / "whole").publish(searches, sorted(order)))


def test_rows_go_on_for_28_days_after_the_last_tagged_search(tmp_path):
    searches = traffic(0, {0: ["ab", "draft"], 28: [], 29: []})
    lake = Lake(tmp_path).publish(searches, [0]).publish(searches, [28, 29])
    assert (starts(lake, "ab"), starts(lake, "draft", MARTS[1])) == ({0: 0, 28: 0}, {0: 0})


def test_a_late_day_that_bridges_the_gap_joins_two_runs(tmp_path):
    searches = traffic(0, {0: ["ab"], 28: ["ab"], 56: ["ab"]})
    assert starts(Lake(tmp_path).publish(searches, [0, 56]).publish(searches, [28]), "ab") == {0: 0, 28: 0, 56: 0}


def test_planned_dates_hold_over_a_pause_and_the_name_can_be_used_again_after_them(tmp_path):
    schedule = {number: ["ab"] for number in (1, 40, 51, 100)}
    lake = Lake(tmp_path).replan(ab={"start": day(0), "end": day(50)}).publish(traffic(0, schedule), schedule)
    assert starts(lake, "ab") == {1: 0, 40: 0, 100: 100}
    assert days_with(lake, "limit_reached") == set()


def test_a_new_start_leaves_the_earlier_rows(tmp_path):
    searches = traffic(0, {0: ["ab"], 1: ["ab"], 2: ["ab"], 3: []})
    lake = Lake(tmp_path).publish(searches, [0, 1, 2]).replan(ab={"start": day(2)}).publish(searches, [3])
    assert starts(lake, "ab") == {0: 0, 1: 0, 2: 2, 3: 2}


def test_a_day_that_is_not_published_is_named_until_it_is(tmp_path):
    searches = traffic(0, {number: ["ab", "draft"] for number in range(3)})
    lake = Lake(tmp_path).publish(searches, [0, 2])
    for name in MARTS[:2]:
        assert days_with(lake, "missing_days", name) == {day(2)}
        assert str(day(1)) in lake.rows(name)["note"].iloc[-1]
    assert days_with(lake.publish(searches, [1]), "missing_days") == set()


def test_logs_without_an_experiment_read_no_history_and_load_no_statistics(tmp_path):
    script = """
import sys
from tests.experiments.test_restating import Lake, traffic
lake = Lake(sys.argv[1]).publish(traffic(0, {0: []}), [0])
print(*lake.attached, *sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], cwd=REPOSITORY, capture_output=True, check=True)
    used = set(done.stdout.decode().split())
    assert {"state_experiment_arm", "serpmart.experiments.marts.ab"} <= used
    assert not {"state_experiment_user", "state_interleaving_user", "fct_search", "scipy", "statsmodels"} & used


def test_rows_stay_as_they_were_once_an_experiments_first_facts_are_dropped(tmp_path):
    searches = traffic(0, {0: ["old"], 1: ["old", "young"]})
    lake = Lake(tmp_path).publish(searches, [0, 1])
    before = lake.rows(MARTS[0]).groupby("experiment")["numerator"].sum()
    lake.first_day_with_facts = day(1)
    lake.db.execute(f"delete from lake_state_experiment_user where metric_date < {literal(day(1))}")
    after = lake.publish(searches.assign(revenue=0), [1]).rows(MARTS[0]).groupby("experiment")["numerator"].sum()
    assert after["old"] == before["old"]
    assert after["young"] < before["young"]


def test_a_policy_is_estimated_over_the_last_28_days(tmp_path):
    searches = traffic(0, {0: ["ab"], 27: ["ab"], 28: ["ab"]})
    shown = 2 * searches[searches["experiment"] == "ab"].groupby("search_date").size().to_numpy()
    rows = Lake(tmp_path).publish(searches, [0, 27, 28]).rows(MARTS[2])
    assert list(rows["impressions"]) == [shown[0], shown[0] + shown[1], shown[1] + shown[2]]
    assert list(rows["mean_weight"]) == pytest.approx([0.5 / 0.4] * 3)


def test_impressions_whose_clicks_are_unknown_are_no_part_of_an_estimate(tmp_path):
    known, unknown = traffic(0, {0: ["ab"]}), traffic(1, {1: ["ab"]}).assign(clicks=np.nan)
    rows = Lake(tmp_path).publish(pd.concat([known, unknown]), [0, 1]).rows(MARTS[2])
    assert set(rows["impressions"]) == {2 * (known["experiment"] == "ab").sum()}


def test_a_chance_that_is_unknown_or_impossible_is_left_out_of_the_coverage(tmp_path):
    policies = {"top": "case when position = 1 then 1 end", "silly": "position"}
    rows = Lake(tmp_path, policies=policies).publish(traffic(0, {0: ["ab"]}), [0]).rows(MARTS[2])
    assert list(rows["coverage"]) == [0.5, 0.5]


def test_a_policy_that_is_not_sql_is_refused_by_name(tmp_path):
    with pytest.raises(UsageError, match=r"experiments\.policies\.mine"):
        Lake(tmp_path, policies={"mine": "no_such_column"}).publish(traffic(0, {0: ["ab"]}), [0])


def test_so_is_a_policy_that_fails_on_a_few_rows_of_many(tmp_path):
    chance = f"case when search_date = {literal(day(9))} then cast(ranker as int) else 1 end"
    searches = traffic(0, {number: ["ab"] for number in range(20)})
    with pytest.raises(UsageError, match=r"experiments\.policies\.mine"):
        Lake(tmp_path, policies={"mine": chance}).publish(searches, range(20))
