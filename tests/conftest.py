import pytest
from hypothesis import HealthCheck, settings

import distil

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test touches the user's own store."""
    monkeypatch.setenv("DISTIL_STORE", str(tmp_path / "default.db"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def distiller():
    return distil.Distiller(store=distil.MemoryStore())
