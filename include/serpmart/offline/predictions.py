"""`mart_prediction_daily`: the error of predicted ratings."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, sql_mart

_metric = partial(Metric, type="double", family="offline", unit="score", needs=Need.PREDICTIONS)

# fmt: off
PREDICTION_DAILY = Table(
    "mart_prediction_daily",
    "The error of predicted ratings or scores, by day and model.",
    (
        METRIC_DATE,
        Column("model", "string", "What made the predictions."),
        _metric("predictions", type="bigint", unit="count", is_additive=True, name_en="Predictions", name_ja="予測数",
                description="Predictions with an actual value."),
        _metric("squared_error", is_additive=True, name_en="Squared error", name_ja="二乗誤差の合計",
                description="The sum of (predicted − actual)²."),
        _metric("absolute_error", is_additive=True, name_en="Absolute error", name_ja="絶対誤差の合計",
                description="The sum of the distances between predicted and actual."),
        _metric("rmse", better="lower", name_en="RMSE", name_ja="二乗平均平方根誤差",
                root_of=("squared_error", "predictions"),
                description="The square root of squared_error ÷ predictions."),
        _metric("mae", better="lower", name_en="MAE", name_ja="平均絶対誤差", numerator="absolute_error",
                denominator="predictions", description="Absolute error ÷ predictions."),
    ),
    key=("metric_date", "model"),
)
# fmt: on


def marts(settings: Settings) -> list[Mart]:
    return [sql_mart(PREDICTION_DAILY)]
