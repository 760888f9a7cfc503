"""What Qwen Code's replies have cost. A subagent's records name no model, and are priced as the main agent's."""

from collections.abc import Iterator
from pathlib import Path

from loopwarden.decoding.fields import Record, count, mapping, string, time_of
from loopwarden.decoding.packing import unpacked_name
from loopwarden.decoding.recording import Spend
from loopwarden.decoding.usage import Reading, Usage
from loopwarden.engine.events import MAIN_AGENT

SUBAGENT_NAMES = "agent-*.jsonl"


def meter(reading: Reading) -> Iterator[Usage]:
    transcript = reading.transcript
    if not transcript:
        return
    of_subagents = sorted(subagents_folder(Path(transcript)).rglob(SUBAGENT_NAMES))
    for path in (transcript, *map(str, of_subagents)):
        for record in reading.new_records(path, (b'"usageMetadata"',)):
            if model := string(record.get("model")):
                reading.remember(transcript, model)
            if spend := spend_in(record, reading.bookmark(transcript).note or None):
                yield string(record.get("uuid")), spend


def subagents_folder(transcript: Path) -> Path:
    return transcript.parent.parent / "subagents" / unpacked_name(transcript.name).removesuffix(".jsonl")


def agent_of(record: Record) -> str:
    return string(record.get("agentId")) or MAIN_AGENT


def spend_in(record: Record, model: str | None) -> Spend | None:
    usage = mapping(record, "usageMetadata")
    if record.get("type") != "assistant" or not usage:
        return None
    sent, received = count(usage.get("promptTokenCount")), count(usage.get("candidatesTokenCount"))
    return Spend(
        model=model,
        input=sent,
        # Some providers count thoughts among the output and some apart from it. The total has them once.
        output=max(received, count(usage.get("totalTokenCount")) - sent),
        cache_read=count(usage.get("cachedContentTokenCount")),
        agent=agent_of(record),
        time=time_of(record.get("timestamp")),
        is_inherited="forkedFrom" in record,
    )
