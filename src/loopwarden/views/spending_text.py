"""What was spent, in a line."""

from loopwarden.engine.spent import Spent
from loopwarden.views import quantities
from loopwarden.views.quantities import counted


def spending(spents: list[Spent]) -> str:
    seconds = [spent.seconds for spent in spents if spent.seconds is not None]
    tokens = [spent.tokens for spent in spents if spent.tokens is not None]
    dollars = [spent.dollars for spent in spents if spent.dollars is not None]
    remark = " (estimate)" if any(spent.estimated for spent in spents) else ""

    def told(known: int, amount: str, unknown: str) -> str:
        if not known:
            return f"{unknown} unknown"
        return amount if known == len(spents) else f"at least {amount}"

    return " · ".join(
        (
            counted(sum(spent.calls for spent in spents), "call"),
            told(len(seconds), quantities.duration(sum(seconds)), "time"),
            told(len(tokens), quantities.tokens(sum(tokens)), "tokens"),
            told(len(dollars), quantities.money(sum(dollars)) + remark, "cost"),
        )
    )
