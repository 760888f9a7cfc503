"""What Pi's replies have cost, on all branches. A bookmark's note is the time at which the session was forked."""

from collections.abc import Iterator

from loopwarden.decoding.fields import Record, amount, count, mapping, string, time_of
from loopwarden.decoding.recording import Spend
from loopwarden.decoding.usage import Reading, Usage


def meter(reading: Reading) -> Iterator[Usage]:
    transcript = reading.transcript
    if not transcript:
        return
    for record in reading.new_records(transcript, (b'"usage"', b'"parentSession"')):
        if record.get("type") == "session":
            reading.remember(transcript, str(forked_at(record) or ""))
        elif spend := spend_in(record, float(reading.bookmark(transcript).note or 0)):
            yield string(record.get("id")), spend


def forked_at(header: Record) -> float | None:
    return time_of(header.get("timestamp")) if header.get("parentSession") else None


def spend_in(entry: Record, forked_at: float | None) -> Spend | None:
    """Summaries and tools have usage too. A fork's copies keep their times."""
    source = mapping(entry, "message") or entry
    usage, time = mapping(source, "usage"), time_of(entry.get("timestamp") or source.get("timestamp"))
    read, written = count(usage.get("cacheRead")), count(usage.get("cacheWrite"))
    spend = Spend(
        model=string(source.get("model")),
        input=count(usage.get("input")) + read + written,
        output=count(usage.get("output")),
        cache_read=read,
        cache_write=written,
        dollars=amount(mapping(usage, "cost").get("total")) or None,  # 0 stands for a model without a price
        time=time,
        is_inherited=bool(time and forked_at and time < forked_at),
    )
    return spend if spend.tokens else None
