import gc
import os
import shutil
import sys

import pytest
from hypothesis import settings
from support import QUICK, SWEEP, call, cli, program

from parity_bench.tracker.location import QUIET_MLFLOW

os.environ.update(QUIET_MLFLOW)
os.environ.pop("MLFLOW_TRACKING_URI", None)  # tests never write to a developer's own server
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


SLOW = {"swept", "_one_run", "browser", "installed"}


def pytest_collection_modifyitems(items):
    """`make test-quick` leaves out what needs a store or another process."""
    for item in items:
        if SLOW & set(item.fixturenames) or item.path.parent.name in ("cli", "released"):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """As the command does: collecting garbage need not walk all that was imported."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(autouse=True)
def _own_imports(monkeypatch):
    """Commands add their folders to the import path, and tests reuse the names of plug-ins."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)


@pytest.fixture(scope="session")
def swept(tmp_path_factory):
    """A folder in which the README's sweep has run, and what it printed. Do not change it."""
    folder = tmp_path_factory.mktemp("swept")
    return folder, cli(folder, *SWEEP)


@pytest.fixture(scope="session")
def _one_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one_run")
    cli(folder, *QUICK, "tracking.experiment=earlier")
    shutil.rmtree(folder / "outputs")
    return folder


@pytest.fixture
def folder(_one_run, tmp_path):
    """A folder with a store, whose experiment `earlier` holds one finished run."""
    return shutil.copytree(_one_run, tmp_path / "work")


@pytest.fixture
def refusal(tmp_path):
    """Run a command in this process, and return its short error message."""

    def refuse(*arguments, cwd=tmp_path):
        done = call(cwd, *arguments)
        assert done.returncode != 0
        message = done.stderr
        assert message.startswith("Error: ")
        assert len(message) < 700
        return message

    return refuse


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    offline.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=offline)


@pytest.fixture
def open_page(browser):
    """Open an HTML file. The test fails on a network request, a dialog or a console error."""
    page, problems = browser.new_page(), []
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert problems == []
