"""An equation in MathML, on one line."""

from selectolax.lexbor import LexborNode

from bidaf_keras.formats.isolation import TOO_DEEP
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_NESTING
from bidaf_keras.formats.notation import fraction, root, subscript, superscript

_UNSEEN = ("annotation", "annotation-xml", "mphantom")


def mathml_text(node: LexborNode, depth: int = 0) -> str:
    if depth > MAX_NESTING:
        raise Unreadable(TOO_DEEP)
    tag = (node.tag or "").rpartition(":")[2]
    if tag in _UNSEEN:
        return ""
    parts = [mathml_text(child, depth + 1) for child in node.iter() if child.is_element_node]
    match tag, parts:
        case "mtext", []:
            return node.text().replace("\n", " ")
        case "mspace", []:
            return " "
        case "mo", [] if node.text(strip=True) in ("=", "<", ">", "≤", "≥", "≈"):
            return f" {node.text(strip=True)} "
        case _, []:
            return node.text(strip=True)
        case "msup" | "mover", [base, above]:
            return base + superscript(above)
        case "msub" | "munder", [base, below]:
            return base + subscript(below)
        case "msubsup" | "munderover", [base, below, above]:
            return base + subscript(below) + superscript(above)
        case "mfrac", [numerator, denominator]:
            return fraction(numerator, denominator)
        case "mroot", [radicand, degree]:
            return root(radicand, degree)
        case "msqrt", _:
            return root("".join(parts))
        case "mfenced", _:
            return f"({', '.join(parts)})"
        case "mtable" | "mtr" | "mmultiscripts", _:
            return " ".join(parts)
    return "".join(parts)
