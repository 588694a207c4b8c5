"""What Word's form fields and symbols show."""

from bidaf_keras.formats.notation import TICKED, UNTICKED, tick_box
from bidaf_keras.formats.office.package import Element, attribute, child, number
from bidaf_keras.formats.office.word_styles import is_on, properties_of

# These fonts draw other characters in the places of ordinary ones.
_SYMBOLS = {
    "symbol": dict(zip(b"abgdelmprstwDSW", "αβγδελμπρστωΔΣΩ", strict=True))
    | dict(zip(b"-\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb", "−≤∞→°±≥×•÷≠≈", strict=True)),
    "wingdings": dict.fromkeys(b"\x6f\x70\x71\x72\xa8", UNTICKED)
    | dict.fromkeys(b"\x78\xfd\xfe", TICKED)
    | dict(zip(b"\xfb\xfc\xe0\xe8\xa7", "✗✓→→•", strict=True)),
    "wingdings 2": {0xA3: UNTICKED, 0x4F: "✗", 0x50: "✓"} | dict.fromkeys(b"\x52\x53\x54", TICKED),
}
_PRIVATE_AREA = 0xF000


def form_value(field: Element) -> str:
    """That of a tick box or a drop-down, which has no runs of its own. Any other field's value follows as text."""
    if (box := child(field, "ffData", "checkBox")) is not None:
        state = properties_of(box)
        return tick_box(is_on(state, "checked" if "checked" in state else "default")) + " "
    if (choices := child(field, "ffData", "ddList")) is not None:
        entries = [attribute(entry, "val") for entry in choices.iterchildren("{*}listEntry")]
        chosen = number(child(choices, "result"), "val", number(child(choices, "default"), "val", 0))
        return entries[chosen] if chosen < len(entries) else ""
    return ""


def symbol(element: Element) -> str | None:
    """None if it is a picture that has no known character."""
    code = int(attribute(element, "char", "0"), 16)
    font = attribute(element, "font").lower()
    if font in _SYMBOLS or code >= _PRIVATE_AREA:
        return _SYMBOLS.get(font, {}).get(code % _PRIVATE_AREA)
    return chr(code)
