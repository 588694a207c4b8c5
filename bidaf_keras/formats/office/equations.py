"""An equation of Word's or PowerPoint's, on one line."""

from bidaf_keras.formats.notation import fraction, root, subscript, superscript
from bidaf_keras.formats.office.package import Element, attribute, child, tag_of


def equation_text(node: Element | None) -> str:
    if node is None:
        return ""

    def part(tag: str) -> str:
        return equation_text(child(node, tag))

    def setting(name: str, default: str) -> str:
        return attribute(child(node, f"{tag_of(node)}Pr", name), "val", default)

    match tag_of(node):
        case "t":
            return node.text or ""
        case "del" | "moveFrom":
            return ""
        case "f":
            return fraction(part("num"), part("den"))
        case "rad":
            return root(part("e"), part("deg"))
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + subscript(part("sub")) + superscript(part("sup"))
        case "sPre":
            return f" {subscript(part('sub'))}{superscript(part('sup'))}{part('e')}"
        case "nary":
            return f"{setting('chr', '∫')}{subscript(part('sub'))}{superscript(part('sup'))} {part('e')}"
        case "d":
            inside = setting("sepChr", "|").join(map(equation_text, node.iterchildren("{*}e")))
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "func" | "limLow" | "limUpp" | "m" | "mr" | "eqArr" | "oMathPara":
            return " ".join(map(equation_text, node))
    return "".join(map(equation_text, node))
