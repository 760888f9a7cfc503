"""What was spent, in a line."""

from loopwarden.engine.spent import Spent
from loopwarden.views import quantities
from loopwarden.views.quantities import counted


def spending(spent: Spent) -> str:
    return " · ".join(
        (
            counted(spent.calls, "call"),
            "time unknown" if spent.seconds is None else quantities.duration(spent.seconds),
            "tokens unknown" if spent.tokens is None else quantities.tokens(spent.tokens),
            cost(spent),
        )
    )


def cost(spent: Spent) -> str:
    if spent.dollars is None:
        return "cost unknown"
    return quantities.money(spent.dollars) + (" (estimate)" if spent.estimated else "")
