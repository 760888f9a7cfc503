"""What a fingerprint kept, or why two differ."""

from rich.console import Console
from rich.text import Text

from loopwarden.engine.failures.assessment import Assessment
from loopwarden.redact import mask
from loopwarden.views.case_card import plain

_DROPPED = "Left out: colour, timings, line numbers, addresses, ids, temporary paths, order, warnings and other output."


def print_one(console: Console, name: str, result: Assessment) -> None:
    _print_outcome(console, name, result)
    if result.outcome == "failed":
        _print_facts(console, "Kept", " ", "", list(result.facts))
        console.print(Text(f"\n{_DROPPED}", "dim"))


def print_two(console: Console, names: tuple[str, ...], first: Assessment, second: Assessment) -> None:
    for name, result in zip(names, (first, second), strict=True):
        _print_outcome(console, name, result)
    if not first.outcome == second.outcome == "failed":
        console.print(Text("\nNot the same failure: they did not both fail.", "bold"))
    elif first.fingerprint == second.fingerprint:
        console.print(Text("\nThe same failure.", "bold"))
        _print_facts(console, "In both", " ", "", list(first.facts))
    else:
        console.print(Text("\nDifferent failures.", "bold"))
        _print_facts(
            console, f"Only in {names[0]}", "-", "red", [fact for fact in first.facts if fact not in second.facts]
        )
        _print_facts(
            console, f"Only in {names[1]}", "+", "green", [fact for fact in second.facts if fact not in first.facts]
        )


def _print_outcome(console: Console, name: str, result: Assessment) -> None:
    fingerprint = f", fingerprint {result.fingerprint}" if result.fingerprint else ""
    console.print(Text.assemble(plain(f"{name}: "), (result.outcome, "bold"), f" ({result.reason}){fingerprint}"))


def _print_facts(console: Console, heading: str, mark: str, style: str, facts: list[str]) -> None:
    if facts:
        console.print()
        console.print(plain(f"{heading}:"))
    for fact in facts:
        console.print(plain(f"{mark} {mask(fact)}", style))
