import json
import os
import re
import shutil
import signal
import socket
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support import (
    CLI,
    QUICK,
    ROOT,
    answers,
    bumps,
    cli,
    client,
    environment,
    free_port,
    network_watch,
    started,
    stored_runs,
    write_signals,
)

from parity_bench.result.run import Identity
from parity_bench.tracker.format import description
from parity_bench.tracker.location import Location
from parity_bench.tracker.store import Store
from parity_bench.tracker.view import prepare_view

pytestmark = pytest.mark.xdist_group("swept")

LAPTOP = {"width": 1366, "height": 768}
SIGNALS = "a_rather_long_folder_name/recordings_of_the_second_study/bumps.csv"
NOTE = "1. *a* _b_ <i>c</i> `d` [e](f), g & h... :smile: #2"


def view_of(folder, experiment=None, last_resort=""):
    return prepare_view(Store(Location.sqlite(folder / "mlflow.db"), experiment), last_resort)


@pytest.fixture(scope="module")
def served(swept, tmp_path_factory):
    """One UI, started in another folder, on the README's sweep and on two more experiments."""
    folder = shutil.copytree(swept[0], tmp_path_factory.mktemp("served") / "work")
    (folder / SIGNALS).parent.mkdir(parents=True)
    write_signals(folder / SIGNALS, *bumps())
    task = ("task=signals", f"task.path={SIGNALS}", "model=ridge", "protocol=holdout")
    cli(folder, "-m", *task, "wavelet=haar,db2", "level=1,2", "tracking.experiment=signals")
    single = "tracking.experiment=single"
    cli(folder, *QUICK, "wavelet=haar", "level=2", "feature=energy", "boundary=zero", single)
    cli(folder, *task, single, "tracking.log_model=true", f"tracking.note='{NOTE}'")

    elsewhere, port = tmp_path_factory.mktemp("elsewhere"), free_port()
    command = [*CLI, "ui", "--port", str(port), "--tracking-uri", str(folder / "mlflow.db")]
    command += ["--experiment", "parity-bench"]
    with network_watch(elsewhere / "watch") as env, (folder / "terminal").open("w") as terminal:
        env["PYTHONPATH"] += os.pathsep + str(ROOT)
        with started(command, elsewhere, env=env, stderr=terminal) as server:
            link = re.search("http.*", server.stdout.readline() + server.stdout.readline())[0]
            url = f"http://127.0.0.1:{port}"
            yield SimpleNamespace(folder=folder, elsewhere=elsewhere, url=url, link=link)
            os.killpg(server.pid, signal.SIGINT)  # as Ctrl-C does
            server.wait(30)
    assert list(elsewhere.iterdir()) == [elsewhere / "watch"]
    assert not re.search("Traceback|Warning|WARNING|ERROR", (folder / "terminal").read_text())


@pytest.fixture
def page(browser):
    """A browser that has never seen MLflow."""
    page = browser.new_page(viewport=LAPTOP)
    yield page
    page.close()


def link_to(served, experiment):
    return served.link.partition("#")[0] + view_of(served.folder, experiment)


def expect_table(page, runs, *columns):
    expect(page.get_by_text(f"{runs} matching runs")).to_be_visible(timeout=60_000)
    for name in columns:
        header = page.get_by_role("columnheader", name=name, exact=True)
        header = header.and_(page.locator("[col-id]"))  # each header holds a second one
        expect(header).to_be_in_viewport(ratio=0.99)
        expect(header).to_have_count(1)
    expect(page.get_by_role("columnheader", name="splits_accuracy")).to_have_count(0)


def expect_lasting_table(page, runs, *columns):
    """At once, after a reload, and after opening a run and going back."""
    expect_table(page, runs, *columns)
    page.reload()
    expect_table(page, runs, *columns)
    page.locator("[row-index='0'] a[href*='/runs/']").first.click()
    expect(page.get_by_text("About this run")).to_be_visible(timeout=60_000)
    page.go_back()
    expect_table(page, runs, *columns)


def test_the_ui_shows_the_runs_and_their_pictures_from_any_folder(served, page):
    assert answers(f"{served.url}/health")
    run = stored_runs(served.folder)[0].info
    page.goto(served.link)
    expect_lasting_table(page, 4, "wavelet", "boundary", "val_accuracy", "test_accuracy")
    first = page.locator("[row-index='0']")
    expect(first.get_by_text(run.run_name)).to_be_visible()
    assert first.get_by_text(run.run_name).evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(first.get_by_text("0.832").first).to_be_visible()
    page.goto(f"{served.url}/#/experiments/1/runs/{run.run_id}/artifacts")
    expect(page.get_by_text(run.run_name).first).to_be_visible(timeout=60_000)
    with page.expect_response(lambda response: "confusion.png" in response.url) as picture:
        page.get_by_text("confusion.png").first.click()
    assert picture.value.ok
    # Through this server, the store's relative paths would land in the wrong folder.
    refused = cli(served.elsewhere, status=1, env={"MLFLOW_TRACKING_URI": served.url})
    assert "by its SQLite file" in refused.stderr


def test_a_sweep_on_signals_fits_a_laptop(served, page):
    page.goto(link_to(served, "signals"))
    expect_lasting_table(page, 4, "wavelet", "level", "test_accuracy")


def test_single_runs_with_long_names_and_the_page_of_one(served, page):
    page.goto(link_to(served, "single"))
    expect_table(page, 2, "task", "wavelet", "level", "test_accuracy")
    page.get_by_role("link", name="task=signals").click()
    expect(page.get_by_role("paragraph").filter(has_text="*a*")).to_have_text(NOTE, timeout=60_000)
    run_id = stored_runs(served.folder, "single")[0].info.run_id
    expect(page.get_by_text(f'load_model("{run_id[:8]}")')).to_be_in_viewport()
    expect(page.get_by_text("Logged models (1)")).to_be_visible(timeout=60_000)
    data = page.get_by_text(f"signals path={SIGNALS}")
    expect(data).to_have_count(1)
    data.click()
    for fact in ("rows: 120", "length: 48", 'classes: {"0":60,"1":60}'):
        expect(page.get_by_role("dialog")).to_contain_text(fact)


def test_a_server_that_fails_shows_its_cause(folder):
    command = [*CLI, "ui", "--port", str(free_port())]
    env = environment(UVICORN_LOOP="no_such_loop")
    with started(command, folder, env=env) as server:
        printed, errors = server.communicate(timeout=120)
    assert server.returncode == 1
    assert "Open" not in printed
    assert "no_such_loop" in errors
    assert "MLflow's server stopped" in errors


def test_a_port_in_use(folder, refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message = refusal("ui", "--port", taken.getsockname()[1], cwd=folder)
    assert "already in use. Choose another with --port" in message


def test_the_link_never_leads_to_a_deleted_experiment_or_changes_the_users(folder):
    store = client(folder)
    store.create_run(store.create_experiment("mine"))
    store.create_run(gone := store.create_experiment("gone"))
    store.delete_experiment(gone)
    page = view_of(folder)
    assert page.startswith("#/experiments/2/runs")
    assert store.get_experiment("2").tags == {}
    assert view_of(folder, "mine") == page
    assert store.get_experiment("2").tags == {}


def test_the_studies_experiment_opens_only_by_name_or_alone(folder):
    store = client(folder)
    store.create_run(store.create_experiment("studies"))
    assert view_of(folder, None, "studies").startswith("#/experiments/1/runs")
    assert view_of(folder, "studies", "studies").startswith("#/experiments/2/runs")
    store.delete_experiment("1")
    assert view_of(folder, None, "studies").startswith("#/experiments/2/runs")


def test_an_unknown_experiment(folder, refusal):
    message = refusal("ui", "--experiment", "later", "--port", free_port(), cwd=folder)
    assert "no experiment 'later'" in message
    assert "'earlier'" in message


def test_the_same_rows_are_one_data_set_however_they_are_split(folder):
    cli(folder, *QUICK, "protocol.test_size=0.3", "tracking.experiment=earlier")
    runs = stored_runs(folder, "earlier")
    assert len({run.data.tags["parity_bench.data_id"] for run in runs}) == 2
    first, second = (run.inputs.dataset_inputs[0].dataset for run in runs)
    assert first.digest == second.digest
    assert json.loads(first.profile) == {"rows": 1000, "classes": {"even": 500, "odd": 500}}


def test_a_note_full_of_markup_fits_its_tag():
    identity = Identity("", {}, "", "", "", "", remark="*" * 4000)
    text = description(identity, "0" * 32, has_model=True)
    assert len(text) <= 8000
    assert text.endswith("&#42;…")
