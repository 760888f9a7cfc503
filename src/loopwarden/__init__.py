"""Notice when an AI coding agent is stuck in a loop."""

TYPE_CHECKING = False  # importing `typing` would double the time that a hook takes to start

if TYPE_CHECKING:
    from loopwarden.engine.cases import Case
    from loopwarden.engine.events import Message, Prompt, ToolCall
    from loopwarden.engine.evidence import Evidence
    from loopwarden.engine.failures.assessment import Assessment, assess
    from loopwarden.engine.hints import Hint
    from loopwarden.engine.ladder import Verdict
    from loopwarden.engine.observations import Diagnosis
    from loopwarden.engine.signals import Signal
    from loopwarden.monitor import EventError, Monitor

__all__ = [
    "Assessment",
    "Case",
    "Diagnosis",
    "EventError",
    "Evidence",
    "Hint",
    "Message",
    "Monitor",
    "Prompt",
    "Signal",
    "ToolCall",
    "Verdict",
    "assess",
]

# Imported on first use, so that a process pays only for what it needs.
_HOMES = {
    "engine.cases": ("Case",),
    "engine.evidence": ("Evidence",),
    "engine.events": ("Message", "Prompt", "ToolCall"),
    "engine.failures.assessment": ("Assessment", "assess"),
    "engine.hints": ("Hint",),
    "engine.ladder": ("Verdict",),
    "engine.observations": ("Diagnosis",),
    "engine.signals": ("Signal",),
    "monitor": ("EventError", "Monitor"),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(__import__(f"loopwarden.{home}", fromlist=[name]), name)
    raise AttributeError(f"module 'loopwarden' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
