"""What a form's controls show."""

import re

from selectolax.lexbor import LexborNode

from bidaf_keras.formats.notation import tick_box

CONTROLS = frozenset(["input", "select", "textarea"])
_SWITCH = re.compile(r"accordion|drawer|menu|nav|toggle|\btab")  # an unseen box, with which a theme opens something
_WITHOUT_A_VALUE = ("button", "color", "file", "hidden", "image", "password", "reset", "search", "submit")


def shown_value(control: LexborNode) -> str:
    attributes = control.attributes
    if control.tag == "textarea":
        return control.text()
    if control.tag == "select":
        chosen = control.css("option[selected]") or ([] if "multiple" in attributes else control.css("option")[:1])
        return ", ".join(option.text(strip=True) for option in chosen)
    kind = (attributes.get("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        is_a_switch = _SWITCH.search(f"{attributes.get('class')} {attributes.get('id')}")
        return "" if is_a_switch else tick_box("checked" in attributes)
    return "" if kind in _WITHOUT_A_VALUE else attributes.get("value") or ""
