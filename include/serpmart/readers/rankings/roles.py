"""What judgments and runs look like in each format."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Role:
    trec_fields: tuple[str, ...]
    value: str  # the TREC field that holds the number
    is_valid: str  # SQL over `value`
    # The names of that number's column in a table, the most likely first.
    value_columns: tuple[str, ...]
    has_header: bool = False


# Letter case and punctuation don't matter, so `doc_id` is also `docId` and `DOCID`.
QUERY_COLUMNS = ("query", "query_text")
QUERY_ID_COLUMNS = ("query_id", "qid", "topic", "user_id", "user")
USER_COLUMNS = ("user_id", "user", "customer_id", "member_id", "visitor_id")
ITEM_COLUMNS = ("item_id", "doc_id", "docno", "corpus_id", "product_id", "item", "pid", "cid", "movie_id")
# It names the model that gave a grade. Where it is blank or missing, a person did.
MODEL_COLUMN = "judge_model"
# In these columns, the lowest value is the top of the list.
RANK_COLUMNS = ("rank", "doc_position")

JUDGMENTS = Role(
    ("query", "iteration", "item", "grade"),
    "grade",
    "isfinite(value)",
    ("grade", "rating", "relevance", "label", "judgment", "rel", "score"),
)
RUN = Role(
    ("query", "Q0", "item", "rank", "score", "tag"), "score", "not isnan(value)", ("score", *RANK_COLUMNS, "prediction")
)
MS_MARCO_RUN = Role(("query", "item", "rank"), "rank", "isfinite(value) and value = floor(value)", ())
