import yaml

from serpmart.base.resources import shipped
from serpmart.config import Settings
from serpmart.engines import open_engine
from serpmart.facts import dbt
from serpmart.facts.sources import Sources
from serpmart.facts.stages import stages
from serpmart.storage.fact_tables import fact_tables, stored_models

MODELS = shipped("dbt_project") / "models"
DECLARED = [yaml.safe_load(file.read_text()) for file in MODELS.rglob("*.yml")]
UNIT_TESTS = [test for document in DECLARED for test in document.get("unit_tests", [])]


def test_every_unit_test_beside_the_models_passes(tmp_path):
    with open_engine(Settings(), tmp_path) as engine, dbt.lent_to_dbt(engine):
        sources = Sources(engine, Settings(), pieces=[], catalogue=[], kinds_known_from={})
        for name in {read.input for stage in stages() for read in stage.reads} - stored_models().keys():
            sources.attach(engine, name, [(0, 1)])
        dbt.invoke(["run"], engine.name, tmp_path, {})
        # A column that a stored model selects and doesn't declare would be dropped.
        selected = {name: set(engine.db.table(name).columns) for name in stored_models()}
        assert selected == {name: set(model.table.column_names) for name, model in stored_models().items()}
        results = dbt.invoke(["test"], engine.name, tmp_path, {})

    assert [result.status for result in results] == ["pass"] * len(UNIT_TESTS)


def test_every_fact_has_a_unit_test():
    assert {name for name in fact_tables() if name.startswith("fct_")} <= {test["model"] for test in UNIT_TESTS}


def test_every_model_says_its_grain():
    described = {model["name"]: model["description"] for document in DECLARED for model in document.get("models", [])}
    assert described.keys() == {file.stem for file in MODELS.rglob("*.sql")}
    assert [name for name, text in described.items() if not text.startswith("One row for each")] == []


def test_a_stage_declares_every_stored_model_and_log_that_its_models_read():
    """An input that it doesn't declare could change without the stage being built again."""
    nodes = {node.name: node for node in dbt.manifest("duckdb").nodes.values()}
    for stage in stages():
        built = dbt.models_of(stage.stores, "duckdb")
        read = {ref.name for name in built for ref in nodes[name].refs} - set(built)
        read |= {source for name in built for _, source in nodes[name].sources} - {"crawler_agents", "masked_queries"}
        assert read == {declared.input for declared in stage.reads} - {"event_kinds"}, stage.name
