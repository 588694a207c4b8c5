"""Writes tests/formats/index-VERSION/. Run it once for each new format version, and never change an older one."""

import json
import tempfile
from pathlib import Path

from bidaf_keras import Collection
from bidaf_keras.retrieval.saved.files import FORMAT_VERSION
from tests.documents.helpers import parts, pdf, printed
from tests.helpers import CONTEXT, ROOT

PUMPS = "# Pumps\n\n| Pump | Flow |\n|---|---|\n| Heron | 40 l/min |\n\n## Café\n\n- Run:\n\n```\npump -a\n```\n"
FILES = {
    "light.pdf": pdf(printed("Notes from the coast."), printed(CONTEXT)),
    "pumps.md": PUMPS.encode(),
    "sub/mill.html": b"<h1>Mill</h1><p>The mill grinds oats.<h2>Options</h2><dl><dt>--fine<dd>Grinds twice.</dl>",
    "blank.txt": b" ",
    "logo.png": b"",
}


def described(collection):
    """What any later release must find in it."""
    documents = [
        {
            "name": Path(one.source).name,
            "text": one.text,
            "parts": parts(one),
            "passages": [list(one.passages.text_bounds(number)) for number in range(len(one.passages.split.bounds))],
            "last_page": one.places.of(len(one.text) - 2, len(one.text) - 1).page,
        }
        for one in collection.documents
    ]
    return {"documents": documents, "skipped": sorted(Path(file).name for file in collection.skipped)}


def write_files(folder):
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


if __name__ == "__main__":
    fixture = ROOT / f"tests/formats/index-{FORMAT_VERSION}"
    fixture.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        notes = write_files(Path(scratch, "notes"))
        Collection.from_paths(notes, index=fixture / "notes.index")
        (fixture / "expected.json").write_text(json.dumps(described(Collection.from_paths(notes)), indent=1) + "\n")
