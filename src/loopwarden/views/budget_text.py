"""A budget in plain words, for the person and for the agent."""

from loopwarden.budget.gauges import Gauge
from loopwarden.engine.events import OWN_REFUSAL, OWN_STOP, OWN_WORDS
from loopwarden.units import MINUTE
from loopwarden.views import quantities
from loopwarden.views.snapshot import LiveRun
from loopwarden.views.spending_text import spending

UNMEASURED = "Spending is not being measured: the run's transcript shows no usage, so its limit cannot hold."
NOT_RAISED = "The budget was raised in the settings during this run. The earlier limits hold until it is lifted."

_WHOSE = {"run": "", "job": " for the job", "day": " today"}


def amounts(gauge: Gauge) -> str:
    """Such as "$16.20 of $20.00 today (estimate)"."""
    match gauge.measure:
        case "dollars":
            text = f"{_money(gauge.used)} of {_money(gauge.limit)}"
        case "tokens":
            text = f"{quantities.tokens(int(gauge.used)).split()[0]} of {quantities.tokens(int(gauge.limit))}"
        case "calls":
            text = f"{gauge.used:,.0f} of {quantities.counted(int(gauge.limit), 'call')}"
        case "minutes":
            text = f"{_duration(gauge.used)} of {_duration(gauge.limit)}"
    return f"{text}{_WHOSE[gauge.span]}{' (estimate)' if gauge.estimated else ''}"


def budget_lines(run: LiveRun) -> list[str]:
    lines = [f"Spent: {spending(run.spent)}"] if run.spent else []
    if run.budget:
        lines.append(f"Budget: {_listed(run.budget)}")
    return [*lines, UNMEASURED] if run.is_unmeasured else lines


def budget_status(run: LiveRun) -> str:
    """For the status line, which is empty while all is well."""
    pressing = [gauge for gauge in run.budget if gauge.is_reached] or [gauge for gauge in run.budget if gauge.is_near]
    return f"budget: {amounts(pressing[0])}" if pressing else ""


def warning(gauges: list[Gauge]) -> str:
    return f"The budget is nearly used: {_listed(gauges)}."


def wrap_up(gauges: list[Gauge]) -> str:
    return (
        f"{OWN_WORDS} {warning(gauges)} At the limit your calls are refused. Wrap up now: start nothing new,"
        " leave the work in a sound state, and say what is done and what is left."
    )


def stop(gauges: list[Gauge]) -> str:
    return f"{OWN_STOP} the budget is used up: {_listed(gauges)}."


def how_to_go_on(run_id: str) -> str:
    return f"A new prompt does not lift this. The person can allow as much again with `loopwarden dismiss {run_id}`."


def refusal(reason: str) -> str:
    return f"{OWN_REFUSAL} Make no more calls: say what is done and what is left, and end the turn.\n{reason}"


def only_for_the_person(verb: str) -> str:
    return f"{OWN_REFUSAL} Under a budget or a guard, only the person runs `loopwarden {verb}`. Say why it is needed."


def _listed(gauges: list[Gauge]) -> str:
    return ", ".join(map(amounts, gauges))


def _duration(minutes: float) -> str:
    return quantities.duration(minutes * MINUTE).removesuffix(" 0 s").removesuffix(" 0 min")


def _money(dollars: float) -> str:
    """Below ten cents, two places would make a limit and what has passed it look the same."""
    return f"${dollars:.3f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"
