"""The columns of the experiment marts."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Need, Table
from serpmart.experiments.verdict import Caveat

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
        number("srm_p_value", description="Its always-valid p-value. Below 0.01, verdicts are withheld."),
        Column("verdict", "string",
               "better, worse, higher, lower, inconclusive, guardrail_breached or control; or why there is none: "
               "too_little_data, no_control, sample_ratio_mismatch or undeclared_split."),
        *_NOTES,
    ),
    key=("metric_date", "experiment", "variant", "metric"),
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
        score("preference", name_en="Interleaving preference", name_ja="インターリービング選好度", needs=Need.TEAMS,
              better="higher", description="(Wins − losses) ÷ (wins + losses + ties), from −1 to 1."),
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
