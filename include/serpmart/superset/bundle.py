"""The zip file that Superset imports."""

from pathlib import Path
from typing import Any
from uuid import NAMESPACE_URL, uuid5
from zipfile import ZIP_DEFLATED, ZipFile

import yaml

from serpmart.config import Settings
from serpmart.phrases import Phrases
from serpmart.superset import datasets
from serpmart.superset.charts import Chart
from serpmart.superset.tabs import tabs

# Where an address has this as its password, Superset asks for the real one.
PASSWORD_MASK = "X" * 10
_VERSION = {"version": "1.0.0"}
_GRID_COLUMNS = 12


class Bundle:
    """The files to import. Their ids come from the address and the schema, so a second import updates the first."""

    def __init__(self, settings: Settings, address: str) -> None:
        self._settings = settings
        self._address = address
        self._say = Phrases(settings.report.language)
        self._schema = settings.publish.postgres.schema_name
        self._datasets = datasets.datasets(settings)
        # With no `type`, the file is accepted on the pages of datasets and charts as well as that of dashboards.
        self.files: dict[str, dict[str, Any]] = {"metadata.yaml": _VERSION}
        self._charts_for_all_surfaces: list[int] = []
        self._add_datasets()
        self._add_dashboard()

    def write(self, path: Path) -> None:
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(f"serpmart/{name}", yaml.safe_dump(content, allow_unicode=True, sort_keys=False))

    def _id(self, *names: str) -> str:
        return str(uuid5(NAMESPACE_URL, "/".join([self._address, *names])))

    def _add(self, name: str, uuid: str, **content: Any) -> None:
        self.files[f"{name}.yaml"] = {**content, "uuid": uuid, **_VERSION}

    def _add_datasets(self) -> None:
        self._add(
            "databases/marts",
            self._id(),
            database_name=f"serpmart ({self._address.rpartition('@')[2]})",
            sqlalchemy_uri=self._address,
            expose_in_sqllab=True,
            allow_file_upload=False,
            extra={},
        )
        for name, dataset in self._datasets.items():
            content = datasets.describe(dataset, self._say)
            uuid = self._id(self._schema, name)
            self._add(f"datasets/marts/{name}", uuid, schema=self._schema, database_uuid=self._id(), **content)

    def _add_chart(self, chart: Chart) -> dict[str, Any]:
        declared = datasets.metrics(self._datasets[chart.dataset].table)
        shown = [declared[name] for name in chart.metrics]
        names = " / ".join(self._say.label(metric) for metric in shown)
        uuid = self._id(self._schema, chart.dataset, chart.viz_type, *chart.metrics, *chart.by)
        self._add(
            f"charts/{uuid}",
            uuid,
            slice_name=chart.title or names,
            description=" ".join(metric.description for metric in shown),
            viz_type=chart.viz_type,
            params=chart.params(datasets.number_format(shown[0]) if shown else ""),
            dataset_uuid=self._id(self._schema, chart.dataset),
        )
        number = len(self.files)
        if chart.is_for_all_surfaces:
            self._charts_for_all_surfaces.append(number)
        return {"uuid": uuid, "chartId": number, "height": chart.height}

    def _add_dashboard(self) -> None:
        title = self._settings.report.title or self._schema
        self._add(
            "dashboards/search_quality",
            self._id(self._schema, "dashboard"),
            dashboard_title=self._say("dashboard.title", name=title),
            published=True,
            position=self._layout(),
            metadata={"native_filter_configuration": self._filters(), "cross_filters_enabled": False},
        )

    def _layout(self) -> dict[str, Any]:
        nodes: dict[str, Any] = {"ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": [], "parents": []}}

        def add(kind: str, parent: str, **meta: Any) -> str:
            name, parents = f"{kind}-{len(nodes)}", [*nodes[parent]["parents"], parent]
            nodes[name] = {"id": name, "type": kind, "children": [], "parents": parents, "meta": meta}
            nodes[parent]["children"].append(name)
            return name

        strip = add("TABS", "ROOT_ID")
        for title, rows in tabs(self._settings).items():
            tab = add("TAB", strip, text=title)
            for charts in rows:
                row = add("ROW", tab, background="BACKGROUND_TRANSPARENT")
                for chart in charts:
                    add("CHART", row, width=_GRID_COLUMNS // len(charts), **self._add_chart(chart))
        grid = {"id": "GRID_ID", "type": "GRID", "children": [], "parents": ["ROOT_ID"]}
        return {"DASHBOARD_VERSION_KEY": "v2", "GRID_ID": grid, **nodes}

    def _filters(self) -> list[dict[str, Any]]:
        """Filters for the days and for one surface. The rates of different surfaces can't be compared."""
        surface, days = self._settings.report.surface or "search", "Last quarter"
        source = {"datasetUuid": self._id(self._schema, "mart_search_daily"), "column": {"name": "surface"}}
        one_surface = {"filters": [{"col": "surface", "op": "IN", "val": [surface]}]}
        return [
            _filter("time", self._say("dashboard.days"), {}, {"time_range": days}, days),
            _filter("select", self._say("dashboard.surface"), source, one_surface, [surface])
            | {"scope": {"rootPath": ["ROOT_ID"], "excluded": self._charts_for_all_surfaces}},
        ]


def _filter(kind: str, name: str, target: dict[str, Any], effect: dict[str, Any], default: object) -> dict[str, Any]:
    return {
        "id": f"NATIVE_FILTER-{kind}",
        "type": "NATIVE_FILTER",
        "filterType": f"filter_{kind}",
        "name": name,
        "targets": [target],
        "controlValues": {"multiSelect": False, "enableEmptyFilter": kind == "select"},
        "defaultDataMask": {"extraFormData": effect, "filterState": {"value": default}},
        "cascadeParentIds": [],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": []},
    }
