"""What it takes to count a run once when other files repeat it. None of this is printed."""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import msgspec
from msgspec import Struct

from loopwarden.decoding.recording import Recording, Spend
from loopwarden.digests import checksum, digest
from loopwarden.engine.billing import Bill
from loopwarden.engine.events import NeutralCall, NeutralEvent
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage
from loopwarden.engine.shell import without_heredocs
from loopwarden.redact import EXCERPT_LENGTH
from loopwarden.scan.spending import PricedReply

_TELLING_COMMANDS = 50
_TICKS = 1e6  # in a second
_TELLING_END = 300  # characters of an output


class Accounts(Struct, frozen=True, array_like=True):
    """From these, a fork's spending is worked out anew without what it has inherited."""

    seconds: list[float]  # for each call
    replies: list[PricedReply]
    cases: list[Bill]  # in the order of the run's cases
    failures: list[Bill]


class Marks(NamedTuple):
    calls: "array[int]"
    replies: "array[int]"


class Trace(Struct, frozen=True):
    """The long parts are packed, since a scan holds one for each run and opens few."""

    content: str | None  # a digest of all that happened; None if nothing did
    is_distinctive: bool  # it has an id, times, usage or prose, which two runs would not share by chance
    is_fork: bool  # by its own account
    parts: list[str]  # the files that were read with it, from its own folder
    commands: list[int]  # checksums of its first few
    call_marks: bytes
    reply_marks: bytes
    packed_accounts: bytes = b""  # until the run has its prices

    @property
    def marks(self) -> Marks:
        return Marks(array("Q", self.call_marks), array("Q", self.reply_marks))

    @property
    def accounts(self) -> Accounts:
        return msgspec.msgpack.decode(self.packed_accounts, type=Accounts)


class Content:
    """Takes the digest of a run as it is read."""

    def __init__(self) -> None:
        self.commands: dict[int, None] = {}
        self.has_prose = False
        self._checksums = array("I")  # of all events

    def see(self, event: NeutralEvent, seen: Observation) -> None:
        time = round((seen.time or 0) * _TICKS)  # a whole number is much quicker to print
        if isinstance(seen, SeenCall):
            assert isinstance(event, NeutralCall)
            self._checksums.append(checksum(f"{time} {event.id} {seen.call_key} {seen.outcome}"))
            self._checksums.append(checksum(f"{len(event.output)} {event.output[-_TELLING_END:]}"))
            if event.kind == "shell" and len(self.commands) < _TELLING_COMMANDS:
                self.commands[_checksum_of_command(event)] = None
        else:
            self._checksums.append(checksum(f"{time} {seen.digest}"))
            self.has_prose |= isinstance(seen, SeenMessage) and seen.digest is not None

    def digest(self, run: Recording) -> str | None:
        if not (self._checksums or run.id):
            return None
        spends = chain(run.spends.values(), run.totals.values())
        of_replies = array("I", (_checksum_of_cost(spend) for spend in spends if spend.tokens))
        checksums = b"".join(numbers.tobytes() for numbers in (self._checksums, of_replies, run.marks))
        return digest(checksums.hex(), ascii((run.format, run.id, run.project)))


def _checksum_of_cost(spend: Spend) -> int:
    tokens = f"{spend.input} {spend.output} {spend.cache_read} {spend.cache_write} {spend.cache_write_1h}"
    return checksum(f"{spend.model} {tokens} {spend.dollars}")


def _checksum_of_command(call: NeutralCall) -> int:
    """Another record of the run may have cut it short, or have other white space in it."""
    line, _ = without_heredocs(call.command or call.arguments.text)
    return checksum(" ".join(line.split())[:EXCERPT_LENGTH])


def packed(marks: Iterable[int]) -> bytes:
    return array("Q", marks).tobytes()
