import os
import socket

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own user folder, no keys, no keyring and no downloads."""
    before = dict(os.environ)
    for variable in before:
        if variable.startswith(("DEEP_TUI_", "LLM_", "LANGSMITH_")) or variable.endswith(("_API_KEY", "_TOKEN")):
            del os.environ[variable]
    os.environ.update(
        DEEP_TUI_HOME=str(tmp_path / "home"),
        DEEP_TUI_RANKING__EMBEDDINGS="false",
        HF_HUB_OFFLINE="1",
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
    )
    monkeypatch.chdir(tmp_path)
    yield tmp_path / "home"
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """A library that reaches for the internet is stopped, and fails the test."""
    resolve, outside = socket.getaddrinfo, []

    def resolve_loopback(host, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host or "localhost"
        if not (name.startswith("127.") or name in ("localhost", "::1")):
            outside.append(name)
            raise socket.gaierror("tests reach loopback only")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    yield
    assert not outside


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="Run the seeded tests with their full number of seeds.")


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("seeds"):
        usual, full = marker.args
        metafunc.parametrize("seed", range(full if metafunc.config.getoption("--soak") else usual))


@pytest.fixture
def world():
    from tests.support.model import ScriptedModel
    from tests.support.web import FakeWeb
    from tests.support.world import World

    with FakeWeb() as web, ScriptedModel() as model:
        yield World(web, model)
