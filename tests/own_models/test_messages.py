import duckdb
import pytest

from serpmart.pipeline.own_models.building import without_cells


def message_of(expression):
    with pytest.raises(duckdb.Error) as raised:
        duckdb.connect().execute(f"select {expression} from (values ('user-7')) as searches (user_id)")
    return " ".join(str(raised.value).split())


@pytest.mark.parametrize("expression", ["cast(user_id as int)", "strptime(user_id, '%Y')"])
def test_a_failed_model_quotes_no_cell(expression):
    assert "user-7" in message_of(expression)
    assert "user-7" not in without_cells(message_of(expression))


def test_a_wrong_column_is_still_named():
    assert "usr_id" in without_cells(message_of("usr_id"))
