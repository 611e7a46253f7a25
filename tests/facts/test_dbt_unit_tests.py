import yaml

from serpmart import facts
from serpmart.base.resources import shipped
from serpmart.config import Settings
from serpmart.engines import open_engine
from serpmart.facts import dbt
from serpmart.storage import raw
from serpmart.storage.reference import REFERENCE_TABLES


def test_every_unit_test_beside_the_models_passes(tmp_path):
    declared = [yaml.safe_load(file.read_text()) for file in (shipped("dbt_project") / "models").rglob("*.yml")]
    with open_engine(Settings(), tmp_path) as engine, facts.lent_to_dbt(engine):
        sources = [*raw.LOG_TABLES.values(), REFERENCE_TABLES["ref_items"]]
        facts.attach_sources(engine, Settings(), dict.fromkeys(sources, ()))
        dbt.invoke(["run"], engine.name, tmp_path, {})
        results = dbt.invoke(["test"], engine.name, tmp_path, {})

    expected = sum(len(document.get("unit_tests", [])) for document in declared)
    assert expected > 0
    assert [result.status for result in results] == ["pass"] * expected
