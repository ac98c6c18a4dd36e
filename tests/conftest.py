import os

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
