"""Tell the BB plugin a thread's whole state. The next report repairs a lost one, so errors are only noted."""

import socket
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from threading import Event, Timer
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from loopwarden import problems
from loopwarden.views.live_text import report_lines, status_line
from loopwarden.views.snapshot import LiveRun

_ROUTE = "/api/v1/plugins/loopwarden/http/events"
_DEADLINE = 2.0  # seconds for the whole exchange
_LISTED = 20  # BB keeps 256 kB for a key


class Report(msgspec.Struct, frozen=True, rename="camel"):
    thread_id: str
    sequence: int  # of two reports, the one with the higher number is the later
    run: LiveRun
    status: str  # as the status line has it
    lines: list[str]  # as /loop-report has it


def report_of(run: LiveRun) -> Report:
    latest = sorted(run.cases, key=lambda case: (case.status == "open", case.id))[-_LISTED:]
    cases = [replace(case, evidence=replace(case.evidence, edited=case.evidence.edited[:_LISTED])) for case in latest]
    run = replace(
        run, cases=cases, told=[], outcomes="", gates=replace(run.gates, decisions=run.gates.decisions[-_LISTED:])
    )
    return Report(run.thread or "", time.time_ns() // 1000, run, status_line(run), report_lines(run))


def post(server: str, body: bytes, state_folder: Path) -> None:
    """`http.client` knows no proxies, which is as it should be."""
    hung_up = Event()
    try:
        url = urlsplit(server)
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        with closing(kind(url.netloc, timeout=_DEADLINE)) as connection:
            (cut_off := Timer(_DEADLINE, _hang_up, [connection, hung_up])).start()
            try:
                connection.request("POST", url.path.rstrip("/") + _ROUTE, body, {"Content-Type": "application/json"})
                status = connection.getresponse().status
            finally:
                cut_off.cancel()
        if status >= 300:
            problems.record(state_folder, f"BB answered a report with status {status}; is the plugin installed?")
    except (OSError, HTTPException, ValueError) as error:
        # After our own hang-up, the error would blame BB for closing the connection.
        late = hung_up.is_set() or isinstance(error, TimeoutError)
        cause = f"it gave no answer within {_DEADLINE:g} s" if late else error
        problems.record(state_folder, f"a report did not reach BB: {cause}")


def _hang_up(connection: HTTPConnection, hung_up: Event) -> None:
    hung_up.set()
    with suppress(OSError):
        if connection.sock:
            connection.sock.shutdown(socket.SHUT_RDWR)
