import pytest

OFFLINE = {"LANGSMITH_TRACING": "false", "OPENAI_AGENTS_DISABLE_TRACING": "1", "PYDANTIC_AI_NO_BANNER": "1"}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")  # which wins over the other


@pytest.fixture(autouse=True)
def nothing_failed_open(caplog):
    """An adapter swallows its own errors, so a test would not notice them. One that expects some clears the log."""
    yield
    ours = [record for record in caplog.get_records("call") if record.name == "loopwarden"]
    assert [record.exc_info[1] for record in ours if record.exc_info] == []
