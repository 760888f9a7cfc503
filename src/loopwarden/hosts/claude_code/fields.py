"""The fields of a record that the reader looks at. Half of a transcript is in others, which a scan does not decode.

A record whose objects have another shape is decoded whole, so any value is allowed here.
"""

from typing import Any, TypedDict


class _Message(TypedDict, total=False):
    id: Any
    model: Any
    content: Any
    usage: Any


class _ToolUseResult(TypedDict, total=False):
    agentId: Any
    interrupted: Any


class _Attachment(TypedDict, total=False):
    type: Any
    prompt: Any


class _Progress(TypedDict, total=False):
    agentId: Any
    message: "Fields"


class Fields(TypedDict, total=False):
    type: Any
    uuid: Any
    timestamp: Any
    cwd: Any
    entrypoint: Any
    sessionId: Any
    session_id: Any
    requestSessionId: Any
    isSidechain: Any
    agentId: Any
    attributionAgent: Any
    parentToolUseID: Any
    parent_tool_use_id: Any
    isMeta: Any
    isCompactSummary: Any
    isSynthetic: Any
    modelUsage: Any
    hasUnknownModelCost: Any
    message: _Message
    toolUseResult: _ToolUseResult | str | list[Any] | None
    attachment: _Attachment
    data: _Progress
