import re
import socket
import subprocess

import pytest
from playwright.sync_api import expect
from support import CLI, answers, cli, free_port, network_watch, started, stored_runs, wait_for


@pytest.mark.xdist_group("swept")
def test_the_ui_shows_the_runs_and_their_pictures_from_any_folder(swept, browser, tmp_path):
    folder, port = swept[0], free_port()
    command = [*CLI, "ui", "--port", str(port), "--tracking-uri", str(folder / "mlflow.db")]
    with (
        network_watch(tmp_path / "watch") as env,
        started(command, tmp_path, env=env, stderr=subprocess.DEVNULL) as ui,
    ):
        url = f"http://127.0.0.1:{port}"
        wait_for(lambda: answers(f"{url}/health"))
        page, run = browser.new_page(), stored_runs(folder)[0].info
        page.goto(re.search("http.*", ui.stdout.readline() + ui.stdout.readline())[0])
        expect(page.get_by_text("4 matching runs")).to_be_visible(timeout=60_000)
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
