"""The state of a scan at the end of a transcript, from which it can go on when that has grown.

A checkpoint holds no unmasked text. A call that waits for its result is read again from its line. Other text, such as
a running job's output or a file that the agent has read, is left out: if it is needed, the transcript is read whole.
"""

import io
import pickle
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from loopwarden.decoding.fields import Record
from loopwarden.decoding.logs import Log, LogFiles, LogFormat, Place
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source
from loopwarden.digests import digest
from loopwarden.engine.events import ToolCall
from loopwarden.redact import masked_id
from loopwarden.scan.run_scan import RunScan
from loopwarden.transcripts.formats import log_format_named

_QUICKEST = 1  # zlib's level; it is there for its checksum as much as for the size


class _Checkpoint(NamedTuple):
    format: str
    places: dict[str, Place]
    reader: bytes  # with its recording
    scan: RunScan


class _HoldsSecretError(Exception):
    """An id, a name or a folder that the reader remembers would have to be masked."""


class _LeftOut:
    """Stands for a call whose text was not stored. To look into it raises an error."""


def checkpoint_of(log: Log, scan: RunScan) -> bytes | None:
    """Take it before the scan's result, which ends the run. None if the run cannot be read on."""
    if log.places is None or not log.run.calls:  # without a call, its format is not sure yet
        return None
    reader = io.BytesIO()
    try:
        _ReaderPickler(reader).dump((log.run, log.add))
    except _HoldsSecretError:
        return None
    return zlib.compress(pickle.dumps(_Checkpoint(log.run.format, log.places, reader.getvalue(), scan)), _QUICKEST)


def read_on(checkpoint: bytes, source: Source) -> tuple[Log, RunScan]:
    """Raises an error of any kind if that would not give what a reading of the whole gives.

    A checkpoint is made by this very code, and kept in a folder that is the user's alone.
    """
    saved: _Checkpoint = pickle.loads(zlib.decompress(checkpoint))
    format = log_format_named(saved.format)
    files = LogFiles(format, source, iter(()))
    calls = _calls_made_by(files.skip_to(saved.places), format)
    run, add = _ReaderUnpickler(saved.reader, calls).load()
    saved.scan.go_on_with(run)
    return files.read(run, add), saved.scan


def _calls_made_by(records: Iterable[Record], format: LogFormat) -> list[ToolCall]:
    calls: list[ToolCall] = []
    for record in records:
        run = Recording(format.name, lambda event: None)
        format.stepwise(run)(record)
        calls += run.waiting
    return calls


def _digest_of_text(call: ToolCall) -> str:
    return digest(ascii((call.input, call.command, call.path, call.output)))


class _ReaderPickler(pickle.Pickler):
    """Whatever a reader remembers, no call's text gets past this, nor any other string that is not fit to keep."""

    def persistent_id(self, value: object) -> tuple[ToolCall, str] | None:
        if isinstance(value, str) and masked_id(value) != value:
            raise _HoldsSecretError
        if isinstance(value, ToolCall) and _has_text(value):
            return replace(value, input={}, command=None, path=None, output=""), _digest_of_text(value)
        return None


def _has_text(call: ToolCall) -> bool:
    return any((call.input, call.command, call.path, call.output))


class _ReaderUnpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, calls: list[ToolCall]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._calls = {_digest_of_text(call): call for call in calls}

    def persistent_load(self, id: Any) -> ToolCall | _LeftOut:
        bare, text_digest = id
        if call := self._calls.get(text_digest):
            whole: ToolCall = replace(bare, input=call.input, command=call.command, path=call.path)
            return whole
        return _LeftOut()
