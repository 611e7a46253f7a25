"""Import the dashboard into a real Superset on loopback, and see in Chromium that each chart draws.

python -m tests.superset.in_superset SUPERSET_ENVIRONMENT FOLDER

FOLDER gets a screenshot of each tab, and keeps the simulated workspace for the next time.
"""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from pathlib import Path

import httpx
from playwright.sync_api import expect, sync_playwright

from serpmart.simulate import ABTest, BlockedItemLeak, Interleaving, Scenario, Simulation, ZeroHitBurst
from serpmart.superset.tabs import tabs
from serpmart.workspace import Workspace
from tests.ports import reserved_port
from tests.postgres import Postgres
from tests.support import Shop, cli, program, search

MARKUP = "<b>x</b>"
CONFIG = 'SECRET_KEY = "{}"\nSQLALCHEMY_DATABASE_URI = "sqlite:///{}"\n'


def fill_marts(root, url, reader_password):
    if not root.exists():
        effects = [
            ABTest(days=range(7, 21), users=(0, 0.75)),
            Interleaving(days=range(7, 21), users=(0.75, 1)),
            BlockedItemLeak(days=[17]),
            ZeroHitBurst(days=[20], category="kitchen"),
        ]
        scenario = Scenario(
            seed=1, first_day=date.today() - timedelta(days=22), days=21, searches_per_day=1500, effects=effects
        )
        own = {"slow_rate": {"numerator": "latency_ms > 150", "name_en": "Slow searches"}}
        shop = Shop(root, **scenario.settings(), metrics=own)
        Simulation(scenario).write(root / "inbox")
        shop.deliver(
            "searches", [search(f"m{n}", f"{scenario.date(n % 20)}T12:00", f"m{n}", MARKUP, "") for n in range(300)]
        )
    secret = {"SERPMART_POSTGRES_URL": url, "SERPMART_POSTGRES_READER_PASSWORD": reader_password}
    done = cli("run", "-w", root, env=os.environ | secret)
    assert done.returncode == 0, done.stdout + done.stderr


def start_superset(stack, environment, folder):
    """Its address, and the administrator's password."""
    command, config, password = environment / "bin" / "superset", folder / "superset_config.py", secrets.token_hex(12)
    options = {
        "env": os.environ | {"SUPERSET_CONFIG_PATH": str(config), "SUPERSET_HOME": str(folder)},
        "stdout": stack.enter_context((folder / "superset.log").open("w")),
        "stderr": subprocess.STDOUT,
        "cwd": folder,
    }
    (folder / "superset.db").unlink(missing_ok=True)
    config.write_text(CONFIG.format(secrets.token_hex(32), folder / "superset.db"))
    admin = f"--username admin --firstname a --lastname a --email admin@example.com --password {password}"
    for step in ("db upgrade", f"fab create-admin {admin}", "init"):
        subprocess.run([command, *step.split()], check=True, **options)
    port = reserved_port()
    server = subprocess.Popen([command, "run", "--host", "127.0.0.1", "--port", str(port), "--with-threads"], **options)
    stack.callback(server.wait)
    stack.callback(server.terminate)
    while server.poll() is None:
        try:
            httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, timeout=60)
            return f"http://127.0.0.1:{port}", password
        except httpx.TransportError:
            time.sleep(1)
    sys.exit("Superset stopped. See superset.log.")


def import_bundle(page, bundle, reader_password, kind):
    """The request that the import dialog of that kind's page makes."""
    token = page.request.get("/api/v1/security/csrf_token/").json()["result"]
    form = {"formData": {"name": bundle.name, "mimeType": "application/zip", "buffer": bundle.read_bytes()}}
    form |= {"overwrite": "true", "passwords": f'{{"databases/marts.yaml": "{reader_password}"}}'}
    answer = page.request.post(f"/api/v1/{kind}/import/", multipart=form, headers={"X-CSRFToken": token}, timeout=0)
    assert answer.ok, answer.text()


def check_tabs(page, settings, folder):
    (dashboard,) = page.request.get("/api/v1/dashboard/").json()["result"]
    page.goto(dashboard["url"])
    charts = page.locator(".dashboard-component-chart-holder:visible")
    drawn = charts.filter(has=page.locator("canvas, tbody tr, .header-line"))
    empty = charts.filter(has_text=re.compile("No data|No results|No matching|error:", re.IGNORECASE))
    faults = []
    for number, (title, rows) in enumerate(tabs(settings).items()):
        page.get_by_role("tab", name=title).click()
        with suppress(AssertionError):
            expect(drawn).to_have_count(wanted := sum(map(len, rows)), timeout=60_000)
        page.wait_for_timeout(3000)  # for the animations
        page.screenshot(path=folder / f"tab-{number}.png")
        print(f"{title}: {drawn.count()} of {wanted} charts drew, {empty.count()} empty", flush=True)
        if drawn.count() != wanted or empty.count():
            faults.append(title)
        if title.startswith("Queries") and not page.get_by_text(MARKUP, exact=True).count():
            faults.append("a query is not shown as text")
    assert not faults, faults


def main(environment, folder):
    folder.mkdir(mode=0o700, exist_ok=True)
    bundle, reader_password = folder / "superset.zip", secrets.token_hex(12)
    with ExitStack() as stack:
        postgres = Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        postgres.start()
        stack.callback(postgres.stop)
        url = postgres.new_database()
        fill_marts(folder / "shop", url, reader_password)
        cli("superset", "-w", folder / "shop", "--server", url.partition("@")[2], "-o", bundle).check_returncode()
        address, password = start_superset(stack, environment, folder)
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(base_url=address, viewport={"width": 1600, "height": 2100})
        page.set_default_timeout(120_000)
        # Superset's pages ask for a tracking pixel.
        page.route(lambda asked: not asked.startswith(address), lambda route: route.abort())
        page.goto("/login/")
        page.fill("[data-test=username-input]", "admin")
        page.fill("input[type=password]", password)
        page.press("input[type=password]", "Enter")
        page.wait_for_url("**/welcome/**")
        # A first import, then an update.
        for kind in ("dashboard", "dataset", "chart", "dashboard"):
            import_bundle(page, bundle, reader_password, kind)
        check_tabs(page, Workspace.open(folder / "shop").settings, folder)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
