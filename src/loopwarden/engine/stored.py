"""Calls and messages with every fact worked out, as the journal stores them.

A `name=` is a field's stored name, which can never change. `observations.py` says what each field means.
"""

from msgspec import Struct, field

from loopwarden.engine.events import Ending
from loopwarden.engine.failures.outcome import Outcome
from loopwarden.engine.observations import (
    Change,
    Clues,
    Comparison,
    Role,
    SeenCall,
    SeenMessage,
    SeenPrompt,
    Shown,
    Symptom,
    Trait,
)
from loopwarden.engine.outline import Outline


class StoredCall(SeenCall, Struct, frozen=True, tag="call", omit_defaults=True):
    number: int
    agent: str
    tool: str
    role: Role
    label: str
    call_key: str = field(name="call")
    action_key: str = field(name="action")
    search_key: str | None = field(default=None, name="sought")
    outcome: Outcome = "unknown"
    ending: Ending = "finished"
    result_key: str = field(default="", name="result")
    fingerprint: str | None = field(default=None, name="failure")
    error_key: int | None = field(default=None, name="wall")
    error_keys: frozenset[int] = field(default=frozenset(), name="walls")
    bare_error_key: str | None = field(default=None, name="bare_wall")
    answer_key: str | None = field(default=None, name="answer")
    tally: int = 0
    passes: int = 0
    comparison: Comparison | None = None
    excerpt: str = ""
    shown: Shown = Shown()
    clues: Clues = Clues()
    folder: str | None = None
    path: str | None = None
    lines: bytes = b""
    edited: tuple[str, ...] = ()
    rewrites: bool = False
    changes: tuple[Change, ...] = ()
    edit_key: frozenset[int] = field(default=frozenset(), name="place")
    traits: frozenset[Trait] = frozenset()
    symptoms: tuple[Symptom, ...] = ()
    tries_a_fix: bool = False
    remedy: str | None = None
    outline: Outline = Outline()
    batch: str | None = None
    id: str | None = None
    time: float | None = None


class StoredMessage(SeenMessage, Struct, frozen=True, tag="message", omit_defaults=True):
    agent: str
    digest: str | None
    excerpt: str = ""
    repeats: int = 1
    time: float | None = None
    claims_fix: bool = False
    asks: bool = False


StoredObservation = StoredCall | SeenPrompt | StoredMessage


def stored_call(call: SeenCall) -> StoredCall:
    facts = {name: getattr(call, name) for name in StoredCall.__struct_fields__}
    facts["outline"] = Outline(*(getattr(call.outline, name) for name in Outline.__struct_fields__))
    return StoredCall(**facts)


def stored_message(message: SeenMessage) -> StoredMessage:
    return StoredMessage(*(getattr(message, name) for name in StoredMessage.__struct_fields__))
