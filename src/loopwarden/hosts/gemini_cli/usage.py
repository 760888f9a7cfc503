"""What Gemini CLI's replies have cost. Its subagents' logs lie beside the run's, in a folder named after the run."""

from collections.abc import Iterator
from pathlib import Path

from loopwarden.decoding.fields import Record, count, mapping, mappings, string, time_of
from loopwarden.decoding.recording import Spend
from loopwarden.decoding.usage import Reading, Usage
from loopwarden.engine.events import MAIN_AGENT


def meter(reading: Reading) -> Iterator[Usage]:
    if not reading.transcript:
        return
    of_subagents = (Path(reading.transcript).parent / reading.run).rglob("*.jsonl")
    agents = {reading.transcript: MAIN_AGENT} | {str(path): path.stem for path in of_subagents}
    for path, agent in agents.items():
        for record in reading.new_records(path, (b'"tokens"',)):
            for message in messages_in(record):
                if spend := spend_in(message, agent):
                    yield string(message.get("id")), spend


def messages_in(record: Record) -> list[Record]:
    """A record lists messages, or is one itself."""
    listed = mappings(record.get("messages") or mapping(record, "$set").get("messages"))
    return [message for message in listed or [record] if "type" in message]


def spend_in(message: Record, agent: str = MAIN_AGENT) -> Spend | None:
    tokens = mapping(message, "tokens")
    if not tokens:
        return None
    return Spend(
        model=string(message.get("model")),
        input=count(tokens.get("input")),
        output=count(tokens.get("output")) + count(tokens.get("thoughts")),
        cache_read=count(tokens.get("cached")),
        agent=agent,
        time=time_of(message.get("timestamp")),
    )
