import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import serpmart

rankings = st.lists(st.integers(0, 12), max_size=12)


def test_each_round_gives_each_team_its_best_unshown_item():
    drafts = {tuple(zip(*serpmart.interleave("PQRS", "PSTU", seed), strict=True))[:2] for seed in range(50)}
    assert drafts == {(("P", "a"), ("S", "b")), (("P", "b"), ("Q", "a"))}


@given(rankings, rankings, st.integers())
@settings(max_examples=300)
def test_any_two_rankings_give_a_fair_draft_of_all_their_items(a, b, seed):
    items, teams = serpmart.interleave(a, b, seed)
    assert sorted(items) == sorted({*a, *b})
    drafted = [team for team in teams if team]
    assert teams[: len(drafted)] == drafted
    assert all(sorted(drafted[n : n + 2]) == ["a", "b"] for n in range(0, len(drafted), 2))
    for place, team in enumerate(drafted):
        assert items[place] == next(item for item in {"a": a, "b": b}[team] if item not in items[:place])


@pytest.mark.parametrize(("a", "b"), [("PQRS", "PQRS"), ("PQ", "PQRSTU"), ("PQR", "SPQTU"), ("PQRS", "TUVW")])
def test_a_user_who_clicks_one_position_blindly_favours_neither_team(a, b):
    picks = Counter(pick for seed in range(2000) for pick in enumerate(serpmart.interleave(a, b, f"s{seed}").teams))
    assert picks[0, "a"] + picks[0, "b"] == 2000
    for position in range(8):
        ours, theirs = picks[position, "a"], picks[position, "b"]
        assert abs(ours - theirs) <= 4 * (ours + theirs) ** 0.5


def test_what_one_ranking_has_beyond_the_other_has_no_team():
    assert serpmart.interleave([], ["P", "Q"], 1) == (["P", "Q"], [None, None])


def test_teams_take_the_names_given_if_they_differ():
    assert set(serpmart.interleave("PQ", "RS", 1, names=("control", "ltr")).teams) == {"control", "ltr"}
    with pytest.raises(ValueError, match="different names"):
        serpmart.interleave("PQ", "RS", 1, names=("x", "x"))


def test_another_process_gives_the_same_list_with_the_standard_library_alone():
    script = (
        "import sys; before = set(sys.modules); import serpmart;"
        "print(serpmart.interleave(range(40), range(40, 80), 'search-1').item_ids);"
        "print(sorted({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.splitlines() == [str(serpmart.interleave(range(40), range(40, 80), "search-1")[0]), "['serpmart']"]
