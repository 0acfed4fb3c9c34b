"""Small pieces of the sentences that users read."""


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """`1 game` or `2,000 games`. Give the `plural` unless it is `noun` and an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Capitalise the first letter. Unlike `str.capitalize`, this leaves the others as they are."""
    return text[:1].upper() + text[1:]


def share(value: float, interval: tuple[float, float]) -> str:
    """`39% (35–43)`."""
    low, high = (round(100 * end) for end in interval)
    return f"{round(100 * value)}% ({low}{' to ' if low < 0 else '–'}{high})"
