"""Numbers as people say them."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return "under 1 s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def tokens(number: int) -> str:
    if number >= 999_500:
        return f"{number / 1e6:.1f}M tokens"
    return f"{number / 1000:.0f}k tokens" if number >= 10_000 else counted(number, "token")


def money(dollars: float) -> str:
    return "under $0.01" if dollars < 0.005 else f"${dollars:,.2f}"


def percent(part: float, whole: float) -> str:
    share = part / whole
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"
