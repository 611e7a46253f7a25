"""Fill in a workbook of `serpmart judge` with the simulator's true grades, in place of people."""

import sys

import pandas as pd
from practice_shop import SCENARIO

from serpmart.simulate import Simulation

workbook = sys.argv[1]
truth = Simulation(SCENARIO).relevance()[["query", "item_id", "grade"]]
pairs = pd.read_excel(workbook).drop(columns="grade")
pairs.merge(truth, how="left").to_excel(workbook, index=False, engine="xlsxwriter")
