"""`serpmart queries`, `qrels --date`, and the nightly replay, in one workspace."""

import io
import json
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
import yaml

from serpmart import pipeline
from serpmart.ingest import ingest
from serpmart.offline.sampling import draw
from tests.offline.command import command
from tests.offline.replay.engine import hits, stand_in
from tests.support import Shop, at, event, search

# On each of two days. With the second day's 5 for gloves, there are 41 searches of real queries.
TYPED = {"Red Hat": 6, "red hat": 2, "ワンピース": 4, "cap": 3, "-sale": 2, "scarf": 1, "": 4, "ann@example.com": 3}
JUDGED = ["SKU-1", "わんぴーす", "cap", *"abc"]


def test_weighted_means_are_unbiased_and_closer_than_those_of_equal_chances():
    random = np.random.default_rng(1)
    searches = np.ceil(20_000 / np.arange(1, 5001) ** 1.1).astype(int)
    bands = (np.cumsum(searches) - searches) * 3 // searches.sum()
    scores = np.clip(0.2 + 0.06 * np.log(searches) + random.normal(0, 0.2, len(searches)), 0, 1)
    truth, estimates, plain = np.average(scores, weights=searches), [], []
    for seed in range(400):
        drawn, weights = draw(searches, bands, 100, seed)
        assert (len(set(drawn)), weights.sum()) == (100, pytest.approx(1))
        estimates.append(weights @ scores[drawn])
        drawn = random.choice(len(searches), 100, replace=False)
        plain.append(np.average(scores[drawn], weights=searches[drawn]))
    assert abs(np.mean(estimates) - truth) < 3 * np.std(estimates) / np.sqrt(400)
    assert np.std(estimates) < np.std(plain) / 3


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("sampled"), definitions={"fold_kana": True})
    searches, events = [], []
    for day, typed in ((1, TYPED), (2, TYPED | {"gloves": 5})):
        for query in (query for query, count in typed.items() for _ in range(count)):
            id = f"s{len(searches)}"
            searches.append(search(id, at("10:00", day), id, query, "AB" if len(searches) % 2 else "BA"))
            events.append(event("click", at("10:01", day), "AB"[day - 1], id, search_id=id))
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    shop.deliver("judgments", [{"query": query, "item_id": "A", "grade": 1} for query in JUDGED])
    shop.deliver("judgments", [{"query_id": 301, "item_id": "A", "grade": 1}], "topics/qrels.jsonl")
    assert shop.run().is_ok
    return shop


def test_a_sample_that_holds_every_query_has_their_shares(shop, tmp_path):
    assert command("queries", "-w", shop.root, "-o", tmp_path / "all.parquet").returncode == 0
    sample = pd.read_parquet(tmp_path / "all.parquet")
    assert sample.drop(columns="weight").to_numpy().tolist() == [
        ["red hat", "Red Hat", "head", 16],
        ["わんぴーす", "ワンピース", "torso", 8],
        ["cap", "cap", "torso", 6],
        ["gloves", "gloves", "tail", 5],
        ["-sale", "-sale", "tail", 4],
        ["scarf", "scarf", "tail", 2],
    ]
    assert sample["weight"].tolist() == pytest.approx(sample["searches"] / 41)


def test_a_sample_follows_its_seed_and_period(shop):
    def drawn(*options):
        return command("queries", "-w", shop.root, *options)

    samples = [drawn("--size", 3, "--seed", seed).stdout for seed in (0, 0, 1, 2, 3)]
    assert samples[0] == samples[1] and len(set(samples)) > 1
    assert pd.read_csv(io.StringIO(samples[0]))["weight"].tolist() == pytest.approx([16 / 41, 14 / 41, 11 / 41])
    assert "gloves" not in drawn("--date", "2026-12-01").stdout
    assert "No queries of the surface 'search' are published for 2026-11" in drawn("--date", "2026-11").stderr


def test_qrels_of_a_period_use_only_its_clicks(shop):
    for day, clicked, passed_over in (("2026-12-01", "A", "B"), ("2026-12-02", "B", "A")):
        done = command("qrels", "-w", shop.root, "--date", day)
        grades = json.loads(done.stdout)["red hat"]
        assert grades[clicked] > grades[passed_over] == 0
        assert f"clicks of {day} to {day}" in done.stderr
    assert command("qrels", "-w", shop.root, "--date", "2026-12").stdout == command("qrels", "-w", shop.root).stdout
    assert "No published day of 2026-11" in command("qrels", "-w", shop.root, "--date", "2026-11").stderr


def test_a_live_rankers_results_are_its_commonest_list(shop):
    # Of each day's three searches for it, the first and the last have the same list.
    tops = "select string_agg(item_id, '' order by position) from mart_offline_result where query = 'cap'"
    assert shop.rows(f"{tops} and source = 'live' group by metric_date order by metric_date") == [("BA",), ("AB",)]


def test_a_split_of_the_facts(shop, tmp_path):
    done = command("split", "-w", shop.root, "-o", tmp_path, "--test-from", "2026-12-02", "--keep-new-users")
    train, test, popular = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("train", "test", "popular"))
    assert (done.returncode, len(train), len(test)) == (0, 25, 30)
    assert [set(table["item_id"]) for table in (train, test, popular)] == [{"A"}, {"B"}, {"A"}]


def test_judgments_from_a_database_are_replayed_in_their_own_letter_case(tmp_path, monkeypatch):
    monkeypatch.setenv("SERPMART_SOURCE_SHOP_URL", "sqlite://")
    shop = Shop(tmp_path, sources={"shop": {"judgments": "select 'aB7' as user_id, 'A' as item_id, 1 as grade"}})
    ingest(shop.workspace)
    (shop.root / "systems").mkdir()
    with stand_in() as engine:
        engine.answer = lambda seen: hits("A")
        system = {"url": engine.url, "body": {"q": "{query}"}, "items": "hits.*.id"}
        (shop.root / "systems" / "model.yml").write_text(yaml.safe_dump(system))
        assert pipeline.replay_systems(shop.workspace)["files"] == 1
        assert [seen.query for seen in engine.seen] == ["aB7"]


def test_systems_are_replayed_into_the_marts_and_a_fall_is_an_alert(shop, monkeypatch):
    def night(day):
        class Clock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime(2026, 12, day + 1, 3, tzinfo=UTC)

        monkeypatch.setattr("serpmart.offline.replay.nightly.datetime", Clock)
        return pipeline.replay_systems(shop.workspace)

    assert not any(night(1).values())
    (shop.root / "systems").mkdir()
    with stand_in() as engine:
        for name in ("steady", "falling", "down"):
            system = {"url": f"{engine.url}/{name}", "body": {"q": "{query}"}, "items": "hits.*.id", "retries": 0}
            (shop.root / "systems" / f"{name}.yml").write_text(yaml.safe_dump(system))
        for day, falling in ((1, hits("X", "A")), (2, hits())):
            answers = {"/steady": hits("A"), "/falling": falling, "/down": (500, {}, {})}
            engine.answer = lambda seen, answers=answers: answers[seen.target]
            (refused,) = night(day)["refused"]
            assert refused.startswith(f"systems/down.yml has no run for 2026-12-0{day}: 6 of 6 queries failed.")
        assert {seen.query for seen in engine.seen} == {"SKU-1", "ワンピース", "cap", *"abc"}
        engine.seen.clear()
        night(2)
        assert {seen.target for seen in engine.seen} == {"/down"}
        (shop.root / "systems" / "down.yml").write_text(yaml.safe_dump(system | {"collections": ["topics"]}))
        assert "1 of 1 queries failed. 1 time, as for '301'" in night(2)["refused"][0]
        assert command("retract", "-w", shop.root, "runs/2026-12-02/steady.replay").returncode == 0
        assert night(2)["files"] == 1
    assert shop.run().is_ok
    scores = "select day(metric_date), system, value, missing_queries from mart_offline_daily"
    assert shop.rows(f"{scores} where source = 'run' and metric = 'mrr' order by all") == [
        (1, "falling", 0.5, 0),
        (1, "steady", 1, 0),
        (2, "falling", 0, 6),
        (2, "steady", 1, 0),
    ]
    alerts = "select metric_date, subject from mart_alert_daily where kind = 'offline' and status = 'alert'"
    assert shop.rows(alerts) == [(date(2026, 12, 2), "default/run/falling")]
    results = "select position, item_id, grade from mart_offline_result where system = 'falling' and query = 'a'"
    assert shop.rows(f"{results} order by all") == [(1, "X", None), (2, "A", 1)]
