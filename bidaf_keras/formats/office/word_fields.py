"""What Word's form fields and symbols show."""

from bidaf_keras.formats.notation import tick_box
from bidaf_keras.formats.office.package import Element, attribute, child, number
from bidaf_keras.formats.office.symbols import UNKNOWN_SYMBOL, as_drawn, is_private
from bidaf_keras.formats.office.word_styles import is_on, properties_of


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


def symbol(element: Element, unread: list[str]) -> str:
    drawn = as_drawn(chr(int(attribute(element, "char", "20"), 16)), attribute(element, "font"), unread)
    if not is_private(drawn):
        return drawn
    unread.append(UNKNOWN_SYMBOL)
    return " "
