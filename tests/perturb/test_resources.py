import functools
import hashlib
import http.server
import threading
from dataclasses import replace
from unittest.mock import Mock

import pytest
from requests.exceptions import InvalidSchema

from skadvtext.perturb import EmbeddingNeighbors, Perturbation, _resources
from tests.toys import DATA, needs_data

CONTENT = b'{"good": ["served"]}'


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a neighbour list on loopback, and point the package at it and at an empty folder."""
    (tmp_path / "list.json").write_bytes(CONTENT)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        resource = replace(
            _resources.COUNTER_FITTED_NEIGHBORS,
            url=f"http://127.0.0.1:{running.server_port}/list.json",
            sha256=hashlib.sha256(CONTENT).hexdigest(),
        )
        monkeypatch.setattr(_resources, "COUNTER_FITTED_NEIGHBORS", resource)
        monkeypatch.setenv("SKADVTEXT_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running
        running.shutdown()


def variants():
    return Perturbation(EmbeddingNeighbors()).variants("good")


def test_the_list_is_downloaded_once(server, tmp_path):
    assert variants() == ["served"]
    (tmp_path / "list.json").unlink()
    assert variants() == ["served"]
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["counterfitted_neighbors.json"]


def test_a_wrong_checksum_leaves_no_file(server, tmp_path):
    (tmp_path / "list.json").write_bytes(CONTENT[:-3])
    with pytest.raises(OSError, match="checksum"):
        variants()
    assert not list(tmp_path.glob("data/*"))


def test_a_proxy_that_cannot_be_used_is_named_as_the_cause(server, monkeypatch):
    monkeypatch.setattr("requests.get", Mock(side_effect=InvalidSchema("Missing SOCKS support")))
    with pytest.raises(OSError, match=r"\(Missing SOCKS support\)"):
        variants()


def test_offline_the_error_says_what_to_put_where(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match=r"Download http.* put it at .*counterfitted.*SKADVTEXT_DATA"):
        variants()


@pytest.mark.parametrize("content", ["<html>", "[1]", '{"good": "fine"}'])
def test_a_list_of_another_shape_is_refused(tmp_path, content):
    (tmp_path / "list.json").write_text(content)
    with pytest.raises(ValueError, match="list.json is not JSON of the form"):
        _resources.read_word_lists(tmp_path / "list.json")


@pytest.mark.parametrize("line", ["bad 1", "bad 1 x", "bad 1 nan"])
def test_faulty_vectors_name_the_line(tmp_path, line):
    (tmp_path / "vectors.txt").write_text(f"good 1 0\n{line}\n")
    with pytest.raises(ValueError, match="Line 2 of"):
        _resources.read_vectors(tmp_path / "vectors.txt")


@needs_data
def test_the_checksum_is_that_of_the_real_list():
    resource = _resources.COUNTER_FITTED_NEIGHBORS
    assert (
        hashlib.sha256((DATA / "lexicons" / resource.name).read_bytes()).hexdigest()
        == resource.sha256
    )
