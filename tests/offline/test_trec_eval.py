"""The measures against trec_eval's own expected output, and against pytrec_eval on random collections."""

import math
import random

import pytest
import pytrec_eval

import serpmart
from tests.support import cli, shared

CUTOFFS = "5,10,15,20,30,100,200,500,1000"
SHARED_MEASURES = [
    *("map", "Rprec", "bpref", "recip_rank", "ndcg", "set_P", "set_recall", "set_F", "success.1,5,10"),
    *(f"{name}.{CUTOFFS}" for name in ("P", "recall", "ndcg_cut", "map_cut")),
]


def printed(text):
    return {(name, query): value for name, query, value, *_ in map(str.split, text.splitlines())}


@pytest.mark.parametrize(
    ("qrels", "run", "min_grade", "expected"),
    [
        ("qrels.test", "results.test", 1, "out.test.aq"),
        ("qrels.test.with-comments", "results.trunc", 1, "out.test.aqc"),
        ("qrels.rel_level", "results.test", 2, "out.test.aql"),
    ],
)
def test_each_shared_measure_prints_as_trec_eval_does(qrels, run, min_grade, expected):
    folder = shared("data", "trec_eval")
    options = [f"--metric={name}" for name in (*SHARED_MEASURES, "rbp", "unj")]
    done = cli("evaluate", folder / qrels, folder / run, *options, "--min-grade", min_grade, "-q", "--format", "trec")
    ours, theirs = printed(done.stdout), printed((folder / expected).read_text())
    assert len(ours) == 51 * 4, done.stderr
    assert ours == {key: theirs[key] for key in ours}


def random_collection(seed, items, judged_share, grades):
    """Few distinct scores make ties, and ids of mixed length, case and script make their order matter."""
    draw = random.Random(seed)
    pool = [f"{draw.choice(['d', 'D', '', '靴', 'é#'])}{number}" for number in range(items)]
    qrels, run = {}, {}
    for query in map(str, range(60)):
        if judged := {item: draw.choice(grades) for item in pool if draw.random() < judged_share}:
            qrels[query] = judged
        if draw.random() < 0.9:
            run[query] = {item: draw.randint(-3, 6) / 4 for item in draw.sample(pool, draw.randint(1, items))}
    return qrels, run


@pytest.mark.parametrize(
    ("seed", "items", "judged_share", "grades", "min_grade"),
    [
        (0, 8, 0.5, [0, 1], 1),
        (1, 40, 0.1, [0, 1, 2, 3], 1),
        (2, 40, 0.3, [0, 0, 1, 2, 3], 2),
        (3, 150, 0.8, [0, 0, 0, 1, 4], 1),
        (4, 150, 0.02, [1], 1),
        (5, 30, 0.6, [-1, 0, 1, 1, 2], 1),
    ],
)
@pytest.mark.parametrize("with_bpref", [True, False])
def test_random_collections_with_ties_agree_with_pytrec_eval(
    monkeypatch, seed, items, judged_share, grades, min_grade, with_bpref
):
    monkeypatch.setattr("serpmart.offline.places._SORT_BATCH", 1500)
    qrels, run = random_collection(seed, items, judged_share, grades)
    # Without bpref, the judgments of irrelevant items are dropped early.
    measures = [name for name in SHARED_MEASURES if name != "bpref" or with_bpref]
    theirs = pytrec_eval.RelevanceEvaluator(qrels, measures, relevance_level=min_grade).evaluate(run)
    ours = serpmart.evaluate(qrels, run, measures, min_grade=min_grade, per_query=True).loc["run"]
    assert set(ours.index) == set(qrels)
    for query, scores in ours.iterrows():
        expected = theirs.get(query) or dict.fromkeys(next(iter(theirs.values())), 0)
        assert {name.replace(".", "_"): score for name, score in scores.items()} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("order", ["best first", "ends first", "in pieces", "odd rows first"])
def test_places_do_not_depend_on_the_order_of_the_lines(monkeypatch, tmp_path, order):
    """Lists with ties and unjudged queries, in files whose order can or can't be used in place of a sort."""
    monkeypatch.setattr("serpmart.offline.places._LEAST_SEGMENT_ROWS", 1)
    if order in ("best first", "ends first"):
        monkeypatch.delattr("serpmart.offline.places.sort_lists")
    draw = random.Random(0)
    scores = [sorted(draw.sample(range(10**4), 280) + [5000.5, 10**4, -1] * 3, reverse=True) for _ in range(30)]
    run = {f"q{n}": dict(zip(map(str, draw.sample(range(999), 289)), s, strict=True)) for n, s in enumerate(scores)}
    qrels = {query: {item: draw.choice([0, 1, 2]) for item in run[query]} for query in list(run)[::2]}
    lines = [f"{query} Q0 {item} 1 {score} x\n" for query in run for item, score in run[query].items()]
    if order == "ends first":
        lines = [line for _, line in sorted(enumerate(lines), key=lambda numbered: numbered[0] % 289 < 50)]
    elif order == "in pieces":
        lines = [line for start in reversed(range(0, len(lines), 96)) for line in lines[start : start + 96]]
    elif order == "odd rows first":
        lines = lines[::2] + lines[1::2]
    (tmp_path / "run.txt").write_text("".join(lines))
    theirs = pytrec_eval.RelevanceEvaluator(qrels, ["map", "ndcg"]).evaluate(run)
    ours = serpmart.evaluate(qrels, tmp_path / "run.txt", ["map", "ndcg"], per_query=True).loc["run.txt"]
    assert ours.to_dict("index") == {query: pytest.approx(row, abs=1e-12) for query, row in theirs.items()}


def by_definition(grades, listed, top_grade):
    """The measures that pytrec_eval lacks, from their formulas."""
    gains = [max(grades.get(item, 0), 0) for item in listed]
    ideal = sorted((max(grade, 0) for grade in grades.values()), reverse=True)
    hits, relevant = sum(gain >= 1 for gain in gains[:5]), sum(grade >= 1 for grade in ideal)

    def dcg(gains, worth=lambda gain: gain, discount=lambda rank: math.log2(rank + 1)):
        return sum(worth(gain) / discount(rank) for rank, gain in enumerate(gains[:5], 1))

    def ndcg(**how):
        return dcg(gains, **how) / (dcg(ideal, **how) or 1)

    def err(gains, top):
        stops = [(2 ** min(gain, top) - 1) / 2**top for gain in gains]
        return sum(stop / rank * math.prod(1 - s for s in stops[: rank - 1]) for rank, stop in enumerate(stops, 1))

    return {
        "dcg@5": dcg(gains),
        "ndcg_exp@5": ndcg(worth=lambda gain: 2**gain - 1),
        "ndcg_jk@5": ndcg(discount=lambda rank: math.log2(rank) if rank > 1 else 1),
        "err@5": err(gains[:5], top_grade),
        "err(max_grade=2)": err(gains, 2),
        "rbp(p=0.5)": sum(0.5 * 0.5**above * gain / max(ideal[0], 1) for above, gain in enumerate(gains)),
        "f(alpha=0.2)@5": hits and 1 / (0.2 / (hits / 5) + 0.8 / (hits / relevant)),
        "f1@5": hits and 2 / (5 / hits + relevant / hits),
        "mrr@5": next((1 / rank for rank, gain in enumerate(gains[:5], 1) if gain >= 1), 0),
        "judged@5": sum(grades.get(item, -1) >= 0 for item in listed[:5]) / (len(listed[:5]) or 1),
        "P(rel=2)@5": sum(gain >= 2 for gain in gains[:5]) / 5,
    }


def test_the_other_measures_follow_their_formulas():
    qrels, run = random_collection(6, 12, 0.5, [-2, 0, 0.5, 1, 2, 3])
    expected = {}
    for query, grades in qrels.items():
        ranked = sorted(run.get(query, {}).items(), key=lambda pair: pair[::-1], reverse=True)
        expected[query] = by_definition(grades, [item for item, _ in ranked], top_grade=3)
    ours = serpmart.evaluate(qrels, run, list(expected["0"]), min_grade=1, per_query=True).loc["run"]
    for query, scores in expected.items():
        assert ours.loc[query].to_dict() == pytest.approx(scores, abs=1e-9)
