"""Hand a run's news to detached processes, of which there are never more than a few."""

import fcntl
import os
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from loopwarden import problems
from loopwarden.exports import rate_limit
from loopwarden.exports.destinations import otel_environment
from loopwarden.exports.news import News
from loopwarden.live.courier import launch
from loopwarden.live.journal.entries import Mentioned
from loopwarden.settings import Settings

FOLDER = "exports"
SLOTS = 8  # processes for each export, so that a receiver that hangs cannot crowd out the other


class Shipment(msgspec.Struct, frozen=True):
    export: Literal["otel", "notify"]
    news: list[News]
    state_folder: str
    urls: tuple[str, ...] = ()
    per_hour: int = 0


def untold(news: list[News], mentioned: Container[str]) -> tuple[list[News], list[Mentioned]]:
    """And the entries which keep that news from being told again."""
    fresh = [each for each in news if _mark(each) not in mentioned]
    return fresh, [Mentioned(_mark(each)) for each in fresh if each.once]


def _mark(news: News) -> str:
    return f"exported: {news.once}"


def export(news: list[News], settings: Settings, environment: Mapping[str, str], state_folder: Path) -> None:
    if settings.otel and news:
        _ship(Shipment("otel", news, str(state_folder)), otel_environment(settings, environment))
    if settings.notify and (urgent := [each for each in news if each.urgent]):
        _ship(Shipment("notify", urgent, str(state_folder), settings.notify, settings.notify_per_hour), environment)


def _ship(shipment: Shipment, environment: Mapping[str, str]) -> None:
    """The process inherits the lock on its slot, so the slot is free again however it ends."""
    state_folder = Path(shipment.state_folder)
    folder = state_folder / FOLDER
    try:
        state_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(exist_ok=True, mode=0o700)
        for number in range(SLOTS):
            name = folder / f"{shipment.export}-{number}.lock"
            with os.fdopen(os.open(name, os.O_CREAT | os.O_WRONLY, 0o600), "wb") as slot:
                try:
                    fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                data = msgspec.json.encode(shipment)
                launch("loopwarden.live.exporter", data, environment, state_folder, inherited=(slot.fileno(),))
                return
        problems.record(state_folder, f"the {shipment.export} export dropped news: its receiver is not keeping up")
        if shipment.export == "notify":
            rate_limit.leave_out(folder, len(shipment.news))
    except (OSError, ValueError) as error:  # the second for a variable that is not UTF-8
        problems.record(state_folder, f"the {shipment.export} export could not start: {error}")
