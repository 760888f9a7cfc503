"""What Claude Code's replies have cost, by its transcript and its subagents' files."""

import os
from collections.abc import Iterator
from pathlib import Path

from loopwarden.decoding.fields import Record, amount, count, mapping, string, time_of
from loopwarden.decoding.packing import unpacked_name
from loopwarden.decoding.recording import Spend
from loopwarden.decoding.usage import Reading, Usage
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.hosts.claude_code.spec import SUBAGENT_NAMES


def meter(reading: Reading) -> Iterator[Usage]:
    if not reading.transcript:
        return
    folder = subagents_folder(Path(reading.transcript))
    has_subagents = os.path.isdir(folder)  # noqa: PTH112 - which is quicker to learn than that it has no such files
    of_subagents = sorted(folder.rglob(SUBAGENT_NAMES)) if has_subagents else []
    for path in (reading.transcript, *map(str, of_subagents)):
        for record in reading.new_records(path, (b'"usage"',)):
            if usage := usage_in(*unwrapped(record)):
                yield usage


def subagents_folder(transcript: Path) -> Path:
    return Path(unpacked_name(str(transcript)).removesuffix(".jsonl"), "subagents")


def totals_in(record: Record) -> Iterator[Spend]:
    """What Claude Code says that each model has cost so far. It knows the prices of models that are newer than ours."""
    if record.get("hasUnknownModelCost"):
        return
    for model, usage in mapping(record, "modelUsage").items():
        total = mapping(usage)
        read, written = count(total.get("cacheReadInputTokens")), count(total.get("cacheCreationInputTokens"))
        yield Spend(
            model=model,
            input=count(total.get("inputTokens")) + read + written,
            output=count(total.get("outputTokens")),
            cache_read=read,
            cache_write=written,
            cache_write_1h=min(count(total.get("cacheCreationEphemeral1hInputTokens")), written),
            dollars=amount(total.get("costUSD")),
        )


def unwrapped(record: Record) -> tuple[Record, str]:
    """The record and its agent. A parent's file can hold a subagent's record inside one of progress."""
    agent = _agent_of(record)
    if record.get("type") == "progress":
        data = mapping(record.get("data"))
        return mapping(data.get("message")), string(data.get("agentId")) or agent
    return record, agent


def usage_in(record: Record, agent: str) -> Usage | None:
    """Each block of a reply is a record, and all of them report its usage."""
    message = mapping(record, "message")
    usage = mapping(message, "usage")
    if record.get("type") != "assistant" or not usage:
        return None
    read, written = count(usage.get("cache_read_input_tokens")), count(usage.get("cache_creation_input_tokens"))
    spend = Spend(
        model=string(message.get("model")),
        input=count(usage.get("input_tokens")) + read + written,
        output=count(usage.get("output_tokens")),
        cache_read=read,
        cache_write=written,
        cache_write_1h=min(count(mapping(usage, "cache_creation").get("ephemeral_1h_input_tokens")), written),
        agent=agent,
        time=time_of(record.get("timestamp")),
        is_inherited=record.get("requestSessionId") not in (None, record.get("sessionId")),
    )
    return (string(message.get("id")), agent, spend.input), spend


def _agent_of(record: Record) -> str:
    if record.get("isSidechain"):
        return string(record.get("agentId")) or "subagent"
    return string(record.get("parent_tool_use_id")) or MAIN_AGENT
