"""RecTools' metrics of the Parquet files in a folder, as JSON. Its pins differ, so it has its own environment.

python rectools_metrics.py FOLDER METRIC...
"""

import json
import sys
from pathlib import Path

import pandas as pd
from rectools import metrics

folder, *names = sys.argv[1:]
run, train, test, items = (
    pd.read_parquet(Path(folder, f"{name}.parquet")) for name in ("run", "train", "test", "items")
)
features = items.set_index("item_id").apply(lambda column: pd.factorize(column)[0])
measures = {
    "coverage": lambda k: metrics.CatalogCoverage(k, normalize=True),
    "novelty": metrics.MeanInvUserFreq,
    "diversity": lambda k: metrics.IntraListDiversity(k, metrics.PairwiseHammingDistanceCalculator(features)),
    "precision": metrics.Precision,
    "recall": metrics.Recall,
    "mrr": metrics.MRR,
    "map": metrics.MAP,
    "success": metrics.HitRate,
    "ndcg": lambda k: metrics.NDCG(k, divide_by_achievable=True),
}
chosen = {name: measures[name.partition("@")[0]](int(name.partition("@")[2])) for name in names}
print(json.dumps(metrics.calc_metrics(chosen, run, test, train, items["item_id"]), default=float))
