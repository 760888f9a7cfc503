"""The detached process that delivers one shipment of news, and ends by its deadline."""

import os
import sys
from pathlib import Path
from threading import Timer

import msgspec

from loopwarden import problems
from loopwarden.exports.dispatch import Shipment

_DEADLINE = 45.0  # seconds
_NICENESS = 5  # the agent's own work comes first


def main() -> None:
    shipment = msgspec.json.decode(sys.stdin.buffer.read(), type=Shipment)
    name = f"the {shipment.export} export"
    # A thread, since a signal's handler would have to wait for a name look-up that hangs.
    Timer(_DEADLINE, _end, [shipment, [f"{name} gave up after {_DEADLINE:.0f} s: its receiver is slow"]]).start()
    os.nice(_NICENESS)
    try:
        went_wrong = _deliver(shipment)
    except ImportError:
        went_wrong = [f"{name} needs the extra loopwarden[{shipment.export}]"]
    except Exception as error:  # noqa: BLE001 - its text could quote a URL or a header
        went_wrong = [f"{name} failed with {type(error).__name__}; check its settings"]
    _end(shipment, went_wrong)


def _deliver(shipment: Shipment) -> list[str]:
    if shipment.export == "otel":
        from loopwarden.exports import otlp

        return otlp.send(shipment.news)
    from loopwarden.exports import notifying

    return notifying.send(shipment.news, shipment.urls, shipment.per_hour, shipment.folder)


def _end(shipment: Shipment, went_wrong: list[str]) -> None:
    for problem in went_wrong:
        problems.record(Path(shipment.state_folder), problem)
    os._exit(0)
