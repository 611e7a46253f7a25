"""The ranking measures. `evaluate`, the offline marts, click ranking and the docs all use these declarations."""

from collections.abc import Callable
from dataclasses import dataclass

from serpmart.base.tables import Better, Metric, Need
from serpmart.engines.sql import divide
from serpmart.metrics.ranking.terms import Terms, number


@dataclass(frozen=True)
class Parameter:
    name: str
    default: float | None
    allowed: str
    is_allowed: Callable[[float], bool]


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    name_en: str
    name_ja: str
    formula: str
    source: str
    # When the formula is undefined. The query then scores 0, as in trec_eval, like a query missing from the run.
    empty: str
    aggregate: Callable[[Terms], str]
    takes_cutoff: bool = True
    # Whether an item judged irrelevant counts differently from an unjudged item.
    reads_irrelevant: bool = False
    # False for a measure that describes the judgments, and not the quality of the list.
    is_relevance: bool = True
    parameter: Parameter | None = None
    better: Better = "higher"
    # trec_eval's names for it, over the whole list and at a cutoff.
    trec_name: str | None = None
    trec_cut_name: str | None = None
    # ir_measures' and ranx's names, in lower case.
    aliases: tuple[str, ...] = ()

    def as_metric(self) -> Metric:
        return Metric(
            self.name,
            "double",
            f"{self.formula} 0 where {self.empty}. After {self.source}.",
            family="offline",
            name_en=self.name_en,
            name_ja=self.name_ja,
            unit="score",
            better=self.better,
            needs=Need.JUDGMENTS,
        )


def _log_discount(place: str) -> str:
    return f"log2({place} + 1)"


def _jk_discount(place: str) -> str:
    return f"log2(greatest({place}, 2))"


def _normalised(t: Terms, gain: str, discount: Callable[[str], str]) -> str:
    return divide(t.discounted(gain, discount), t.ideal(gain, discount))


def _exponential(gain: str, top: str) -> str:
    """(2^gain − 1) ÷ 2^top, in a form that can't overflow."""
    return f"(power(2, {gain} - {top}) - power(2, -{top}))"


def _f(t: Terms, alpha: float | None) -> str:
    return divide(t.hits, f"{alpha!r} * cast({t.slots} as double) + (1 - {alpha!r}) * cast({t.relevant} as double)")


def _average_precision(t: Terms) -> str:
    return divide(t.total(divide(f"{t.count_above(t.is_relevant)} + 1", "place"), t.is_hit), t.relevant)


def _err(t: Terms) -> str:
    top = "greatest(top_grade, 0)" if t.parameter is None else number(t.parameter)
    stop = _exponential(f"least({t.gain}, {top})", top)
    reach = f"exp({t.sum_above(f'ln(greatest(1 - {stop}, 1e-300))')})"
    return t.total(f"{reach} * {stop} / place", t.is_within("place"))


def _rbp(t: Terms) -> str:
    p = f"cast({t.parameter!r} as double)"
    return t.total(f"(1 - {p}) * power({p}, place - 1) * {t.gain} / greatest({t.best_grade}, 1)", t.is_within("place"))


def _r_precision(t: Terms) -> str:
    return divide(t.count(f"{t.is_relevant} and place <= {t.count_in_list(t.is_relevant)}"), t.relevant)


def _bpref(t: Terms) -> str:
    relevant, irrelevant = t.count_in_list(t.is_relevant), t.count_in_list(t.is_irrelevant)
    lost = divide(f"least({t.count_above(t.is_irrelevant)}, {relevant})", f"least({irrelevant}, {relevant})")
    return divide(t.total(f"1 - coalesce({lost}, 0)", t.is_hit), t.relevant)


_NONE_RELEVANT = "no item is relevant"
_NO_GAIN = "no item has a gain"
_EMPTY_LIST = "the list is empty"

# fmt: off
_DECLARED = (
    Measure(name="precision", name_en="Precision", name_ja="適合率", source="trec_eval", empty=_EMPTY_LIST,
            formula="Relevant items in the top k ÷ k; without k, in the list ÷ its length.",
            aggregate=lambda t: divide(t.hits, t.slots),
            trec_name="set_P", trec_cut_name="P", aliases=("setp",)),
    Measure(name="recall", name_en="Recall", name_ja="再現率", source="trec_eval", empty=_NONE_RELEVANT,
            formula="Relevant items in the top k ÷ all relevant items.",
            aggregate=lambda t: divide(t.hits, t.relevant),
            trec_name="set_recall", trec_cut_name="recall", aliases=("r", "setr")),
    Measure(name="f1", name_en="F1", name_ja="F1値", source="trec_eval", empty="precision or recall is 0",
            formula="The harmonic mean of precision and recall.",
            aggregate=lambda t: _f(t, 0.5), trec_name="set_F", aliases=("setf",)),
    Measure(name="f", name_en="F-measure", name_ja="F値", source="van Rijsbergen", empty="precision or recall is 0",
            formula="1 ÷ (alpha ÷ precision + (1 − alpha) ÷ recall).",
            aggregate=lambda t: _f(t, t.parameter),
            parameter=Parameter("alpha", 0.5, "from 0 to 1", lambda alpha: 0 <= alpha <= 1)),
    Measure(name="success", name_en="Success", name_ja="成功率", source="trec_eval", empty=_EMPTY_LIST,
            formula="1 if the top k holds a relevant item.",
            aggregate=lambda t: f"least({t.hits}, 1)", trec_cut_name="success", aliases=("hit_rate",)),
    Measure(name="mrr", name_en="Mean reciprocal rank", name_ja="平均逆順位", source="trec_eval",
            empty="the top k holds no relevant item", formula="1 ÷ the rank of the first relevant item.",
            aggregate=lambda t: divide("1", f"min(case when {t.is_hit} then place end)"),
            trec_name="recip_rank", aliases=("rr",)),
    Measure(name="map", name_en="Mean average precision", name_ja="平均適合率の平均", source="trec_eval",
            empty=_NONE_RELEVANT,
            formula="The sum of the precision at each relevant item in the top k ÷ all relevant items.",
            aggregate=_average_precision, trec_name="map", trec_cut_name="map_cut", aliases=("ap",)),
    Measure(name="dcg", name_en="Discounted cumulative gain", name_ja="減損累積利得", source="trec_eval",
            empty=_EMPTY_LIST, formula="The sum of grade ÷ log2(rank + 1) over the top k.",
            aggregate=lambda t: t.discounted(t.gain, _log_discount)),
    Measure(name="ndcg", name_en="nDCG", name_ja="正規化減損累積利得", source="trec_eval", empty=_NO_GAIN,
            formula="dcg ÷ the dcg of all the query's judgments in their best order, cut at k.",
            aggregate=lambda t: _normalised(t, t.gain, _log_discount), trec_name="ndcg", trec_cut_name="ndcg_cut"),
    Measure(name="ndcg_exp", name_en="nDCG, exponential gain", name_ja="正規化減損累積利得（指数利得）",
            source="Burges and others", empty=_NO_GAIN, formula="ndcg with gain 2^grade − 1.",
            aggregate=lambda t: _normalised(t, _exponential(t.gain, t.best_grade), _log_discount),
            aliases=("ndcg_burges",)),
    Measure(name="ndcg_jk", name_en="nDCG, original discount", name_ja="正規化減損累積利得（原論文の減損）",
            source="Järvelin and Kekäläinen", empty=_NO_GAIN,
            formula="ndcg with rank 1 undiscounted and later ranks ÷ log2(rank).",
            aggregate=lambda t: _normalised(t, t.gain, _jk_discount)),
    Measure(name="err", name_en="Expected reciprocal rank", name_ja="期待逆順位", source="Chapelle and others",
            empty=_NO_GAIN,
            formula="The expected 1 ÷ rank at which a user stops, who stops at an item with chance "
                    "(2^grade − 1) ÷ 2^max_grade; max_grade is by default the collection's highest.",
            aggregate=_err, parameter=Parameter("max_grade", None, "above 0", lambda grade: grade > 0)),
    Measure(name="rbp", name_en="Rank-biased precision", name_ja="ランクバイアス適合率", source="Moffat and Zobel",
            empty=_NO_GAIN,
            formula="(1 − p) × the sum of grade × p^(rank − 1), with grades ÷ the query's highest where it is over 1.",
            aggregate=_rbp, parameter=Parameter("p", 0.9, "between 0 and 1", lambda p: 0 < p < 1), trec_name="rbp"),
    Measure(name="rprec", name_en="R-precision", name_ja="R適合率", source="trec_eval", empty=_NONE_RELEVANT,
            formula="Precision at R, the number of relevant items.",
            aggregate=_r_precision, takes_cutoff=False, trec_name="Rprec", aliases=("r_precision",)),
    Measure(name="bpref", name_en="Binary preference", name_ja="二値選好", source="Buckley and Voorhees",
            empty=_NONE_RELEVANT,
            formula="The mean, over the R relevant items, of 1 − min(judged irrelevant items above it, R) "
                    "÷ min(all judged irrelevant items, R); one that the list lacks adds 0.",
            aggregate=_bpref, takes_cutoff=False, reads_irrelevant=True, trec_name="bpref"),
    Measure(name="judged", name_en="Judged share", name_ja="判定済み率", source="ir_measures", empty=_EMPTY_LIST,
            formula="Judged items in the top k ÷ items in the top k.",
            aggregate=lambda t: divide(t.judged, t.listed), reads_irrelevant=True, is_relevance=False),
    Measure(name="unjudged", name_en="Unjudged share", name_ja="未判定率", source="trec_eval", empty=_EMPTY_LIST,
            formula="Unjudged items in the top k ÷ k.",
            aggregate=lambda t: divide(f"{t.listed} - {t.judged}", t.slots), reads_irrelevant=True,
            is_relevance=False, better="lower", trec_cut_name="unj"),
)
# fmt: on

MEASURES = {measure.name: measure for measure in _DECLARED}
