"""What Codex's replies have cost. Each subagent has a rollout of its own, which its hooks name."""

import json
from collections.abc import Iterator

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, count, mapping, string, time_of
from loopwarden.decoding.recording import Spend
from loopwarden.decoding.usage import Reading, Usage
from loopwarden.engine.events import MAIN_AGENT

_NEEDLES = (b'"token_usage_record"', b'"token_count"', b'"turn_context"', b'"session_meta"')


def meter(reading: Reading) -> Iterator[Usage]:
    for path in dict.fromkeys(filter(None, (*reading.bookmarks, reading.transcript))):
        reader = UsageReader.from_note(reading.bookmark(path).note)
        for record in reading.new_records(path, _NEEDLES):
            if usage := reader.usage_in(record):
                key, spend = usage
                agent = MAIN_AGENT if reader.thread in ("", reading.run) else reader.thread
                yield (agent, key), replace(spend, agent=agent)
        reading.remember(path, reader.note)


class UsageReader:
    """Older versions write only `token_count` events. Newer ones write a record first, which the event repeats."""

    def __init__(self, thread: str = "", model: str = "", usage_records: int = 0) -> None:
        self.thread = thread
        self._model = model
        self._usage_records = usage_records  # so far; their ids would not do, since some providers repeat one

    @staticmethod
    def from_note(note: str) -> "UsageReader":
        return UsageReader(*json.loads(note or "[]"))

    @property
    def note(self) -> str:
        return json.dumps([self.thread, self._model, self._usage_records])

    def usage_in(self, record: Record) -> Usage | None:
        """It has to see every record, since the model is named only at the start of a turn."""
        payload = mapping(record, "payload")
        match record.get("type"):
            case "session_meta" | "turn_context":
                self.thread = self.thread or string(payload.get("id")) or ""
                self._model = string(payload.get("model")) or self._model
            case "token_usage_record":
                self._usage_records += 1
                spend = self._spend(mapping(payload, "usage"), record)
                is_of_other_thread = bool(self.thread) and payload.get("thread_id") not in (None, self.thread)
                return self._usage_records, replace(spend, is_inherited=is_of_other_thread)
            case "event_msg" if payload.get("type") == "token_count" and not self._usage_records:
                total = count(mapping(payload, "info", "total_token_usage").get("total_tokens"))
                if usage := mapping(payload, "info", "last_token_usage"):
                    return ("total", total), self._spend(usage, record)
        return None

    def _spend(self, usage: Record, record: Record) -> Spend:
        return Spend(
            model=self._model or None,
            input=count(usage.get("input_tokens")),
            output=count(usage.get("output_tokens")),
            cache_read=count(usage.get("cached_input_tokens")),
            cache_write=count(usage.get("cache_write_input_tokens")),
            time=time_of(record.get("timestamp")),
        )
