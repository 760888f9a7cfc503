"""OpenAI's Responses API."""

import json
from collections.abc import Sequence
from typing import Any

from clients.script import Call, Say
from clients.wire import INPUT_TOKENS, OUTPUT_TOKENS, Body, Response, stream


def aside(path: str, body: Body) -> Response | None:
    """Only the request for a title asks for JSON."""
    if "format" in body.get("text", {}):
        return reply(0, body, [Say(json.dumps({"title": "Work on the app"}))])
    return None


def opening(body: Body) -> Any:
    return [item for item in body["input"] if item.get("role") == "user" or item.get("type") == "agent_message"]


def reply(number: int, body: Body, parts: Sequence[Say | Call]) -> Response:
    response = {"id": f"resp_{number}"}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    items = [_item(f"call_{number}_{index}", part) for index, part in enumerate(parts)]
    return stream(
        [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]
    )


def _item(call_id: str, part: Say | Call) -> Body:
    if isinstance(part, Say):
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": part.text}]}
    namespace, _, name = part.name.rpartition(".")
    call = {"call_id": call_id, "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(part.arguments, str):
        return call | {"type": "custom_tool_call", "input": part.arguments}
    return call | {"type": "function_call", "arguments": json.dumps(part.arguments)}
