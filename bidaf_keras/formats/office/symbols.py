"""Fonts that draw other characters in the places of ordinary ones. In Symbol, the file's "5 mg" shows as 5 μg."""

from string import ascii_letters

from bidaf_keras.formats.notation import TICKED, UNTICKED

UNKNOWN_SYMBOL = "a symbol of a picture font"

_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
_FONTS = {
    "symbol": {code: chr(code) for code in b"0123456789!#%&()*+,./:;<=>?[]_{|}"}
    | dict(zip(ascii_letters.encode(), _GREEK, strict=True))
    | dict(zip(b"-\xa2\xa3\xa5\xac\xae\xb0\xb1\xb2\xb3\xb4\xb7\xb8\xb9\xbb", "−′≤∞←→°±″≥×•÷≠≈", strict=True))
    | dict(zip(b"\xbe\xd2\xd3\xd4\xd6\xd7\xde\xe5", "—®©™√·⇒∑", strict=True)),
    "wingdings": dict.fromkeys(b"\x6f\x70\x71\x72\xa8", UNTICKED)
    | dict.fromkeys(b"\x78\xfd\xfe", TICKED)
    | dict(zip(b"\xfb\xfc\xe0\xe8\xa7J", "✗✓→→•☺", strict=True)),
    "wingdings 2": {0xA3: UNTICKED, 0x4F: "✗", 0x50: "✓"} | dict.fromkeys(b"\x52\x53\x54", TICKED),
    "wingdings 3": {},
    "webdings": {},
}
# Office stores such a font's 256 characters either as they are or from here on.
_PRIVATE_AREA, _CHARACTERS = 0xF000, 256


def is_private(character: str) -> bool:
    return 0 <= ord(character) - _PRIVATE_AREA < _CHARACTERS


def as_drawn(words: str, font: str | None, unread: list[str]) -> str:
    """What this font shows for the words. A picture that has no character becomes a space, and is added to `unread`."""
    symbols = _FONTS.get(font.lower()) if font else None
    if symbols is None:
        return words
    drawn = []
    for character in words:
        code = ord(character) - (_PRIVATE_AREA if is_private(character) else 0)
        if code >= _CHARACTERS:  # another font draws it
            drawn.append(character)
            continue
        drawn.append(symbols.get(code, " "))
        if code not in symbols and not chr(code).isspace():
            unread.append(UNKNOWN_SYMBOL)
    return "".join(drawn)
