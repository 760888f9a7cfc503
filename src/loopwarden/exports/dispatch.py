"""Hand a run's news to detached processes, of which there are never more than a few."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from loopwarden import problems, processes
from loopwarden.exports import rate_limit
from loopwarden.exports.destinations import otel_environment
from loopwarden.exports.news import News
from loopwarden.locks import LockTakenError, locked
from loopwarden.settings import Settings

SLOTS = 8  # processes for each export, so that a receiver that hangs cannot crowd out the other


class Shipment(msgspec.Struct, frozen=True):
    """The news for one export, with all that `exporter` needs to deliver it."""

    export: Literal["otel", "notify"]
    news: list[News]
    state_folder: str
    urls: tuple[str, ...] = ()
    per_hour: int = 0

    @property
    def folder(self) -> Path:
        """This folder holds the slots' locks and the rate limit."""
        return Path(self.state_folder, "exports")


def dispatch(news: list[News], settings: Settings, environment: Mapping[str, str], state_folder: Path) -> None:
    if not news:
        return
    if settings.otel:
        _ship(Shipment("otel", news, str(state_folder)), otel_environment(settings, environment))
    urgent = [each for each in news if each.urgent]
    if settings.notify and urgent:
        _ship(Shipment("notify", urgent, str(state_folder), settings.notify, settings.notify_per_hour), environment)


def _ship(shipment: Shipment, environment: Mapping[str, str]) -> None:
    state_folder = Path(shipment.state_folder)
    try:
        state_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        shipment.folder.mkdir(exist_ok=True, mode=0o700)
        if _start_in_free_slot(shipment, environment):
            return
        problems.record(state_folder, f"the {shipment.export} export dropped news: its receiver is not keeping up")
        if shipment.export == "notify":
            rate_limit.leave_out(shipment.folder, len(shipment.news))
    except (OSError, ValueError) as error:  # the second for a variable that is not UTF-8
        problems.record(state_folder, f"the {shipment.export} export could not start: {error}")


def _start_in_free_slot(shipment: Shipment, environment: Mapping[str, str]) -> bool:
    """The process inherits the lock on its slot, so the slot is free again however it ends."""
    for number in range(SLOTS):
        lock_file = shipment.folder / f"{shipment.export}-{number}.lock"
        with suppress(LockTakenError), locked(lock_file, wait=False) as slot:
            data = msgspec.json.encode(shipment)
            processes.hand_over("loopwarden.exports.exporter", data, environment, inherited=(slot.fileno(),))
            return True
    return False
