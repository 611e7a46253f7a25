"""The columns of the experiment marts."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Metric, Need, Table
from serpmart.experiments.decision import Action
from serpmart.experiments.verdict import Caveat

# The most values of one segment that have rows of their own.
MOST_VALUES = 10

number = partial(Column, type="double")
score = partial(Metric, type="double", family="experiment", unit="score")
count = partial(Metric, type="bigint", family="experiment", unit="count")

EXPERIMENT = Column("experiment", "string", "As logged.")
UNIT_COLUMNS = (
    Column("user_id", "string"),
    Column("lone_serp_id", "bigint", "A search with no user, which is a unit of its own."),
)
_RUN_COLUMNS = (
    Column("start_date", "date", "The first day that counts. Each run of an experiment has its own."),
    Column("unit", "string", "What `users` counts: user; search, where no user ids are logged; or mixed."),
)
# fmt: off
_INTERVALS = (
    number("ci_low", description="The low end of the always-valid interval, which may be read every day."),
    number("ci_high", description="Its high end."),
    number("sequential_p_value", description="The always-valid p-value, corrected as that interval is."),
    number("p_value", description="The fixed-horizon p-value, uncorrected. It holds on one day chosen in advance."),
    number("fixed_ci_low", description="The low end of the fixed-horizon interval, uncorrected."),
    number("fixed_ci_high", description="Its high end."),
)
_NOTES = (
    Column("note", "string", "Problems with the result, and what to do about them."),
    Column("caveats", "string", f"Codes for parts of the note, with spaces between: {', '.join(Caveat)}."),
)

AB_TESTS = Table(
    "mart_experiment_daily",
    "Each variant against the control, from the experiment's start to the day. Days don't add up.",
    (
        METRIC_DATE,
        EXPERIMENT,
        Column("variant", "string", "As logged."),
        Column("metric", "string", "A metric of searches, or error_rate. A count or an amount is given per user."),
        Column("role", "string", "The metric's part in the plan: primary, guardrail or secondary."),
        Column("control", "string", "The variant that it is compared with."),
        *_RUN_COLUMNS,
        Column("users", "bigint", "Units seen in this variant and in no other."),
        Column("excluded_users", "bigint", "The experiment's users who were seen in two variants, and are left out."),
        number("numerator", description="The sum of the metric's numerator."),
        number("denominator", description="The sum of its denominator; users, for a count or an amount."),
        number("value", description="Numerator ÷ denominator, before CUPED."),
        number("control_value", description="The control's value, before CUPED."),
        score("lift", name_en="Lift", name_ja="リフト", needs=Need.VARIANTS,
              description="(Variant − control) ÷ control, after CUPED. 0.05 is 5%."),
        *_INTERVALS,
        number("adjusted_p_value", description="p_value, corrected for several variants and secondary metrics."),
        number("difference", description="Variant − control, after CUPED."),
        number("difference_low", description="The low end of its always-valid interval."),
        number("difference_high", description="Its high end."),
        score("variance_reduction", name_en="CUPED variance reduction", name_ja="CUPEDによる分散削減率",
              needs=Need.VARIANTS, better="higher",
              description="1 − the difference's variance after CUPED ÷ its variance before."),
        Column("days_needed", "int", "More days until the planned effect would be found four times in five."),
        number("srm_chi_squared", description="Pearson's χ² of the arms' users against the intended split."),
        number("srm_p_value",
               description="Its always-valid p-value, or that of an unbalanced segment. Below 0.01, no verdicts."),
        Column("verdict", "string",
               "better, worse, higher, lower, inconclusive, guardrail_breached or control; or why there is none: "
               "too_little_data, no_control, sample_ratio_mismatch or undeclared_split."),
        *_NOTES,
        Column("metric_verdict", "string", "The verdict on this metric alone, which is never guardrail_breached."),
        Column("stray_variants", "string", "The largest few of the tiny, undeclared variants that are left out."),
    ),
    key=("metric_date", "experiment", "variant", "metric"),
)

SEGMENTS = Table(
    "mart_experiment_segment_daily",
    "An A/B test's primary metric by segment, from its start to the day. Days don't add up.",
    (
        METRIC_DATE,
        EXPERIMENT,
        Column("variant", "string", "As logged."),
        Column("segment_name", "string", "One of `segments` in which the users differ, or application."),
        Column("segment_value", "string",
               f"Its value in the unit's first request, {NO_VALUE}, or (other) beyond the {MOST_VALUES} largest."),
        Column("metric", "string", "The primary metric."),
        Column("control", "string", "The variant that it is compared with."),
        _RUN_COLUMNS[0],
        Column("users", "bigint", "The variant's units with this value."),
        Column("control_users", "bigint", "The control's."),
        number("value", description="The variant's value, before CUPED."),
        number("control_value", description="The control's."),
        number("lift", description="(Variant − control) ÷ control, after CUPED."),
        number("ci_low", description="The low end of the always-valid interval, corrected for all segments' values."),
        number("ci_high", description="Its high end."),
        Column("verdict", "string", "As in mart_experiment_daily, for this value alone."),
        number("differs_p_value",
               description="The always-valid p-value of one lift for all the values, corrected for the segments."),
        Column("effect_differs", "boolean", "Whether that is below alpha. NULL until two values have a verdict."),
    ),
    key=("metric_date", "experiment", "variant", "segment_name", "segment_value"),
)

DECISIONS = Table(
    "mart_experiment_decision_daily",
    "What to do with each variant or interleaved team, as of the day.",
    (
        METRIC_DATE,
        EXPERIMENT,
        Column("method", "string", "ab or interleaving."),
        Column("variant", "string", "The variant or the team."),
        Column("control", "string", "What it is compared with."),
        _RUN_COLUMNS[0],
        Column("ended_on", "date", "The last day with a tagged search, once the test has ended."),
        Column("decision", "string", f"{', '.join(Action)}."),
        Column("reason", "string", "A code for the reason. docs/experiments.md lists them."),
        Column("guardrails", "string", "The guardrails that are breached or in doubt, with spaces between."),
        Column("days_needed", "int", "For keep_running: the least number of days still to run, if it is known."),
        Column("line_en", "string", "The decision and its reason, in English."),
        Column("line_ja", "string", "The same in Japanese."),
    ),
    key=("metric_date", "experiment", "method", "variant", "control"),
)

PREFERENCE = score(
    "preference", name_en="Interleaving preference", name_ja="インターリービング選好度", needs=Need.TEAMS,
    better="higher", description="(Wins − losses) ÷ (wins + losses + ties), from −1 to 1.",
)
INTERLEAVING = Table(
    "mart_interleaving_daily",
    "One interleaved team against another, from the experiment's start to the day. Days don't add up.",
    (
        METRIC_DATE,
        EXPERIMENT,
        Column("team", "string", "The team whose wins these are."),
        Column("control", "string", "The team that it is compared with: the plan's control, else the first by name."),
        *_RUN_COLUMNS,
        Column("users", "bigint", "Units that clicked an item of either team."),
        Column("searches", "bigint", "Searches that showed both teams."),
        count("wins", name_en="Interleaving wins", name_ja="インターリービング勝ち数", needs=Need.TEAMS,
              better="higher", description="Searches with more clicked items of the team than of the control."),
        count("losses", name_en="Interleaving losses", name_ja="インターリービング負け数", needs=Need.TEAMS,
              better="lower", description="Searches in which fewer were."),
        count("ties", name_en="Interleaving ties", name_ja="インターリービング引き分け数", needs=Need.TEAMS,
              description="Searches in which as many were, and at least one."),
        PREFERENCE,
        *_INTERVALS,
        number("first_share", description="The share of searches in which the team's top item is above the control's."),
        number("impression_share", description="The team's share of the two teams' impressions."),
        number("fairness_p_value",
               description="The always-valid p-value of both shares being a half. Below 0.01, there is no verdict."),
        Column("verdict", "string", "better, worse or inconclusive; or too_little_data or unfair_teams."),
        *_NOTES,
    ),
    key=("metric_date", "experiment", "team", "control"),
)

POLICY_KEYS = (
    METRIC_DATE,
    SURFACE,
    Column("logged_ranker", "string", "The ranker whose impressions and propensities are used."),
    Column("policy", "string", "The policy estimated: one from the settings, or `ranker:` and another ranker's name."),
)
POLICIES = Table(
    "mart_policy_daily",
    "The impression CTR that another policy would have had, over the 28 days up to the day. Days don't add up.",
    (
        *POLICY_KEYS,
        Column("impressions", "bigint", "Impressions with a propensity for which the policy's chance is known."),
        Column("clicked_impressions", "bigint", "Those that were clicked."),
        number("logged_ctr", description="Clicked impressions ÷ impressions."),
        number("coverage", description="Impressions ÷ all of the logged ranker's impressions with a propensity."),
        score("ips", name_en="IPS estimate of CTR", name_ja="IPS推定クリック率", needs=Need.PROPENSITY, better="higher",
              description="Clicked impressions, each weighted by the policy's chance ÷ its propensity, ÷ impressions."),
        number("ips_low", description="The low end of its 95% interval."),
        number("ips_high", description="Its high end."),
        score("snips", name_en="Self-normalised IPS estimate of CTR", name_ja="自己正規化IPS推定クリック率",
              needs=Need.PROPENSITY, better="higher", description="The clicked impressions' weights ÷ all weights."),
        number("snips_low", description="The low end of its 95% interval."),
        number("snips_high", description="Its high end."),
        score("effective_sample_size", name_en="Effective sample size", name_ja="有効サンプルサイズ", unit="count",
              needs=Need.PROPENSITY, better="higher", description="(The sum of weights)² ÷ the sum of their squares."),
        number("mean_weight", description="Near 1 if the propensities are right and the logs cover the policy."),
    ),
    key=tuple(column.name for column in POLICY_KEYS),
)
# fmt: on
