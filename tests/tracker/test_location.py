from urllib.parse import quote

import pytest

from parity_bench.errors import InputError
from parity_bench.tracker.location import Location, refuse_password


@pytest.mark.parametrize(
    "uri",
    [
        "https://me:hunter2@example.org",
        "https://me@work:hunter2@example.org/path",
        "postgresql://me:hunter2%40x@example.org/db",
        "postgresql+psycopg2://example.org/db?user=me&password=hunter2",
    ],
)
def test_a_password_is_never_shown_or_taken_as_an_argument(uri):
    location = Location.find(uri)
    assert "hunter2" not in f"{location} {location!r} {location.redact(f'failed: {uri}')}"
    assert "example.org" in str(location)
    with pytest.raises(InputError, match="MLFLOW_TRACKING_URI"):
        refuse_password(f"tracking.uri={uri}")


@pytest.mark.parametrize(
    "uri", ["ftp://me:hunter2@host", "http://me:hunter2/x@host", "me:hunter2@host"]
)
def test_a_refused_uri_shows_no_password(uri):
    with pytest.raises(InputError) as refused:
        Location.find(uri)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("name", ["plain", "a b", "a%20b", "a?b", "é"])
def test_typed_and_quoted_paths_name_the_same_file(tmp_path, name):
    (tmp_path / name).mkdir()
    path = tmp_path / name / "mlflow.db"
    for uri in (f"sqlite:///{path}", f"sqlite:///{quote(str(path))}?timeout=5", str(path)):
        assert Location.find(uri).path == path
