import time

import pytest


@pytest.fixture
def same_everywhere(monkeypatch):
    """For snapshots: one time zone, and colour on."""
    with monkeypatch.context() as patch:
        patch.delenv("NO_COLOR", raising=False)
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()
