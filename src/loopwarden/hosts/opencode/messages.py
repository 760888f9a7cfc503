"""OpenCode's messages and their parts, which are the same in an export, the database and a hook."""

from loopwarden.decoding.fields import (
    Record,
    amount,
    count,
    first_filled,
    integer,
    mapping,
    mappings,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.recording import Recording, Spend
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.hosts.opencode.spec import HOST


def typed_text(parts: object) -> str:
    return text_of([part for part in mappings(parts) if part.get("type") == "text" and not part.get("synthetic")])


def add_message(info: Record, parts: list[Record], agent: str, run: Recording, began: float | None) -> None:
    """A fork's messages have new ids but their old times, which lie before its session `began`."""
    time = time_of(mapping(info, "time").get("created"))
    origin = f"{HOST.name} {time}" if time else None
    run.is_fork |= bool(time and began and time < began)
    run.note_agent_type(agent, string(info.get("agent")))
    if info.get("role") == "user":
        run.prompt(typed_text(parts), time, agent)
        return
    if spend := spend_in(info, agent):
        run.spend(spend, origin=origin)
    cwd = string(mapping(info, "path").get("cwd")) or run.project
    batch = str(run.calls)
    for part in parts:
        match part.get("type"):
            case "text":
                run.message(text_of(part), time, agent)
            case "step-start":
                batch = str(run.calls)
            case "tool":
                call = describe(tool_name(part.get("tool")), mapping(part, "state", "input"), cwd)
                run.call(call, None, time, agent, batch, origin=origin)
                _add_result(mapping(part, "state"), run)


def _add_result(state: Record, run: Recording) -> None:
    run.result(
        None,
        text_of(first_filled(state, "error", "output")),
        time_of(mapping(state, "time").get("end")),
        exit_code=integer(mapping(state, "metadata").get("exit")),
        is_error=state.get("status") == "error",
        cancelled=state.get("status") not in ("completed", "error"),
    )


def spend_in(info: Record, agent: str) -> Spend | None:
    tokens = mapping(info, "tokens")
    if not tokens:
        return None
    read, written = (count(mapping(tokens, "cache").get(key)) for key in ("read", "write"))
    sent = count(tokens.get("input")) + read + written
    received = count(tokens.get("output")) + count(tokens.get("reasoning"))
    # A cost of 0 means a subscription or an unlisted model, not a free reply.
    dollars = amount(info.get("cost")) or None
    time = time_of(mapping(info, "time").get("created"))
    return Spend(string(info.get("modelID")), sent, received, read, written, dollars, agent, time=time)
