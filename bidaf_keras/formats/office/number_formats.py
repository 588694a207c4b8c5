"""A cell's value as Excel shows it. The file holds 0.15, and a format that makes it 15%."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

_PART = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+|(?i:general))|(?P<other>.)",
    re.DOTALL,
)
_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*);?')
_BEYOND_THIS_MODULE = re.compile(r"[0#?][eE][-+]|[0#?] ?/ ?[0-9#?]|\[[<>=]|@")  # powers, fractions and conditions
_LITERAL = re.compile(r'"[^"]*"|\\.|\[\$[^\]]*\]')
_COLOUR = re.compile(r"\[[A-Za-z]{3,}\d*\]")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_LEAST_IN_FULL = 1e-9  # Excel writes a smaller number with a power of ten
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def shown(value: Any, number_format: str = "General") -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        sign = "-" if value < datetime.timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if isinstance(value, datetime.date | datetime.time):
        return _moment(value, _LITERAL.sub("", _COLOUR.sub("", number_format)).lower())
    return " ".join(str(value).split())


def _moment(value: datetime.date | datetime.time, number_format: str) -> str:
    """The month is spelled out, since how Excel orders day and month depends on who opens the file."""
    parts = []
    if isinstance(value, datetime.date):
        parts.append(_date(value, number_format))
    clock = value.time() if isinstance(value, datetime.datetime) else value
    is_time_shown = "h" in number_format or (number_format == "general" and clock != datetime.time())
    if isinstance(clock, datetime.time) and (is_time_shown or not parts):
        has_fraction = clock.microsecond and "s.0" in number_format  # as a race's times do
        parts.append(clock.isoformat("milliseconds" if has_fraction else "seconds" if clock.second else "minutes"))
    return " ".join(parts)


def _date(value: datetime.date, number_format: str) -> str:
    """A format that leaves out the day makes the file's own day a mere filler."""
    month = _MONTHS[value.month - 1]
    if "d" in number_format or not ("y" in number_format or "mmm" in number_format):
        weekday = f"{_WEEKDAYS[value.weekday()]} " if "ddd" in number_format else ""
        return f"{weekday}{value.day} {month} {value.year}"
    shown_parts = {"m": month, "y": str(value.year)}
    return " ".join(part for letter, part in shown_parts.items() if letter in number_format)


def _number(value: float, number_format: str) -> str:
    plain = f"{value:.15g}"  # Excel keeps 15 digits
    if _LEAST_IN_FULL <= abs(value) < 1:
        plain = f"{Decimal(plain):f}"
    if number_format == "General":
        return plain
    sections = _SECTION.findall(number_format + ";")[:-1]  # for positive numbers, negative ones and zero
    place = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    if _BEYOND_THIS_MODULE.search(_LITERAL.sub("", sections[0] + sections[place])):
        return plain
    parts = list(_PART.finditer(sections[place]))
    patterns = [part["digits"] for part in parts if part["digits"]]
    amount = abs(Decimal(plain)) * 100 ** sum(part["other"] == "%" for part in parts)
    groups = _digit_groups(amount, patterns)
    words = "".join(
        groups.pop(0)
        if part["digits"]
        else part["quoted"] or part["escaped"] or part["currency"] or part["other"] or ""
        for part in parts
    ).strip()
    # A negative number that is only red would lose its sign with its colour.
    needs_a_sign = value < 0 and patterns and (place == 0 or not any(sign in words for sign in "-−("))
    return f"-{words}" if needs_a_sign else words


def _digit_groups(amount: Decimal, patterns: list[str]) -> list[str]:
    """The digits for each pattern of a format. A telephone number has several, which are filled from the right."""
    if len(patterns) < 2:
        return [_digits(amount, pattern) for pattern in patterns]
    digits = _digits(amount, "".join(patterns))
    groups = []
    for pattern in reversed(patterns[1:]):
        digits, group = digits[: -len(pattern)], digits[-len(pattern) :]
        groups.append(group)
    return [digits, *reversed(groups)]


def _digits(amount: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{amount:f}"
    unscaled = pattern.rstrip(",")  # each comma at the end stands for a thousand
    amount /= 1000 ** (len(pattern) - len(unscaled))
    whole_pattern, _, decimal_pattern = unscaled.partition(".")
    rounded = amount.quantize(Decimal(1).scaleb(-len(decimal_pattern)), context=_ROUNDING)
    whole, _, decimals = f"{rounded:{',' if ',' in whole_pattern else ''}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    whole = whole.lstrip("0").zfill(whole_pattern.count("0"))
    return f"{whole or 0}.{decimals}" if decimals else whole
