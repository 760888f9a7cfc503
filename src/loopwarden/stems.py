"""Rule a text out by a few fixed words, which is many times quicker than any pattern."""


def has_any(text: str, stems: tuple[str, ...]) -> bool:
    for stem in stems:  # noqa: SIM110 - `any` takes twice as long, and this runs for most lines of every output
        if stem in text:
            return True
    return False
