"""Tell the BB plugin a thread's whole state. The next report repairs a lost one, so errors are only noted."""

import socket
import time
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from threading import Event, Timer
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from loopwarden import problems
from loopwarden.engine.cases import Case
from loopwarden.views.live_text import loop_status, report_lines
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
    open_ones_last = sorted(run.cases, key=lambda case: (case.status == "open", case.id))
    cases = [_shortened(case) for case in open_ones_last[-_LISTED:]]
    gates = replace(run.gates, decisions=run.gates.decisions[-_LISTED:])
    run = replace(run, cases=cases, told=[], hints=[], outcomes="", gates=gates, transcript=None, agent_types={})
    microseconds = time.time_ns() // 1000
    return Report(run.thread or "", microseconds, run, loop_status(run.main_cases), report_lines(run))


def _shortened(case: Case) -> Case:
    return replace(case, evidence=replace(case.evidence, edited=case.evidence.edited[:_LISTED]))


def post(server: str, body: bytes, state_folder: Path) -> None:
    hung_up = Event()
    try:
        status = _exchange(server, body, hung_up)
    except (OSError, HTTPException, ValueError) as error:
        cause = str(error)
        # After our own hang-up, the error would blame BB for closing the connection.
        if hung_up.is_set() or isinstance(error, TimeoutError):
            cause = f"it gave no answer within {_DEADLINE:g} s"
        problems.record(state_folder, f"a report did not reach BB: {cause}")
        return
    if status >= HTTPStatus.MULTIPLE_CHOICES:
        problems.record(state_folder, f"BB answered a report with status {status}; is the plugin installed?")


def _exchange(server: str, body: bytes, hung_up: Event) -> int:
    """Return the status of BB's answer. `http.client` knows no proxies, which is as it should be."""
    url = urlsplit(server)
    connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
    with closing(connect(url.netloc, timeout=_DEADLINE)) as connection:
        cut_off = Timer(_DEADLINE, _hang_up, [connection, hung_up])
        cut_off.start()
        try:
            connection.request("POST", url.path.rstrip("/") + _ROUTE, body, {"Content-Type": "application/json"})
            return connection.getresponse().status
        finally:
            cut_off.cancel()


def _hang_up(connection: HTTPConnection, hung_up: Event) -> None:
    hung_up.set()
    with suppress(OSError):
        if connection.sock:
            connection.sock.shutdown(socket.SHUT_RDWR)
