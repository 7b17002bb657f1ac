import re
import socket
import subprocess

import pytest
from playwright.sync_api import expect
from support import (
    CLI,
    answers,
    cli,
    client,
    free_port,
    network_watch,
    started,
    stored_runs,
)

from parity_bench.tracker.location import Location
from parity_bench.tracker.store import Store
from parity_bench.tracker.view import prepare_view


@pytest.mark.xdist_group("swept")
def test_the_ui_shows_the_runs_and_their_pictures_from_any_folder(swept, browser, tmp_path):
    folder, port = swept[0], free_port()
    command = [*CLI, "ui", "--port", str(port), "--tracking-uri", str(folder / "mlflow.db")]
    with (
        network_watch(tmp_path / "watch") as env,
        started(command, tmp_path, env=env, stderr=subprocess.DEVNULL) as ui,
    ):
        url = f"http://127.0.0.1:{port}"
        link = re.search("http.*", ui.stdout.readline() + ui.stdout.readline())[0]
        assert answers(f"{url}/health")
        page, run = (
            browser.new_page(viewport={"width": 1900, "height": 900}),
            stored_runs(folder)[0].info,
        )
        page.goto(link)
        expect(page.get_by_text("4 matching runs")).to_be_visible(timeout=60_000)
        for name in ("wavelet", "boundary", "val_accuracy", "test_accuracy"):
            expect(
                page.get_by_role("columnheader", name=name, exact=True).first
            ).to_be_in_viewport()
        first = page.locator("[row-index='0']")
        expect(first.get_by_text(run.run_name)).to_be_visible()
        assert first.get_by_text(run.run_name).evaluate("e => e.scrollWidth <= e.clientWidth")
        expect(first.get_by_text("0.832").first).to_be_visible()
        page.goto(f"{url}/#/experiments/1/runs/{run.run_id}/artifacts")
        expect(page.get_by_text(run.run_name).first).to_be_visible(timeout=60_000)
        with page.expect_response(lambda response: "confusion.png" in response.url) as picture:
            page.get_by_text("confusion.png").first.click()
        assert picture.value.ok
        page.close()
        # Through this server, the store's relative paths would land in the wrong folder.
        refused = cli(tmp_path, status=1, env={"MLFLOW_TRACKING_URI": url})
        assert "by its SQLite file" in refused.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "watch"]


def test_a_port_in_use(folder, refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message = refusal("ui", "--port", taken.getsockname()[1], cwd=folder)
    assert "already in use. Choose another with --port" in message


def test_the_link_never_leads_to_a_deleted_experiment_or_changes_the_users(folder):
    store = client(folder)
    store.create_run(store.create_experiment("mine"))
    store.create_run(gone := store.create_experiment("gone"))
    store.delete_experiment(gone)
    page = prepare_view(Store(Location.sqlite(folder / "mlflow.db"), None))
    assert page.startswith("#/experiments/2/runs")
    assert store.get_experiment("2").tags == {}
