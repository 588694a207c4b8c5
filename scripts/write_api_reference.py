"""Writes docs/api.md from the docstrings of the public names. A test fails when that page is out of date."""

import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import bidaf_keras
from bidaf_keras import layers

PAGE = Path(__file__).parents[1] / "docs/api.md"

_INTRODUCTION = """\
# API reference

These names are the public interface, together with the `bidaf` command, the scripts in `serving/` and `export/`,
and the exports' inputs and outputs. Other modules may change. This page is made from the docstrings by
`python -m scripts.write_api_reference`, and the tests run its examples.
"""
_KERAS_HOOKS = {"compile_from_config", "save_own_variables"}  # Keras calls these, and users do not
_SECTION = re.compile(r"(Args|Attributes|Returns|Raises):\n")


def public_objects() -> dict[str, Any]:
    found = {name: getattr(bidaf_keras, name) for name in bidaf_keras.__all__}
    return found | {f"layers.{name}": getattr(layers, name) for name in layers.__all__}


def reference() -> str:
    parts = [_INTRODUCTION]
    for name, value in public_objects().items():
        parts += [f"## {name}\n", _describe(name, value)]
        for member_name, member in vars(value).items() if inspect.isclass(value) else ():
            is_public = member_name == "__call__" or not member_name.startswith("_")
            is_code = inspect.isfunction(member) or isinstance(member, classmethod | property)
            if is_public and is_code and member.__doc__ and member_name not in _KERAS_HOOKS:
                full_name = f"{name}.{member_name}"
                parts += [f"### `{full_name}`\n", _describe(full_name, getattr(value, member_name))]
    return "\n".join(parts)


def _describe(name: str, value: Any) -> str:
    paragraphs = [_markdown(paragraph) for paragraph in inspect.cleandoc(value.__doc__).split("\n\n")]
    paragraphs.sort(key=lambda paragraph: paragraph.startswith("```"))  # examples go last
    if callable(value) and name not in ("BiDAFError", "Reader"):  # users never construct these two
        paragraphs.insert(0, f"```text\n{_signature(name, value)}\n```")
    return "\n\n".join(paragraphs) + "\n"


def _signature(name: str, value: Any) -> str:
    """Without annotations, which name modules that are not public."""
    function = value.__init__ if inspect.isclass(value) else value
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    bare = inspect.Signature([one.replace(annotation=inspect.Parameter.empty) for one in parameters])
    return textwrap.fill(f"{name}{bare}", 110, subsequent_indent="    ")


def _markdown(paragraph: str) -> str:
    if paragraph.startswith(">>>"):
        return f"```pycon\n{paragraph}\n```"
    heading = _SECTION.match(paragraph)
    if not heading:
        return paragraph
    body = textwrap.dedent(paragraph[heading.end() :])
    if heading[1] == "Returns":
        return f"Returns: {body}"
    title = "Arguments" if heading[1] == "Args" else heading[1]
    return f"{title}:\n\n" + re.sub(r"^(\S[^:\n]*): ", r"- `\1`: ", body, flags=re.MULTILINE)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
