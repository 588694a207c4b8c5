"""Fetches SQuAD and GloVe from their official addresses."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pooch

from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.checks import check_names

_log = logging.getLogger(__name__)

_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_RETRIES = 2


class Source(NamedTuple):
    url: str
    sha256: str
    member: str = ""  # the file to use, in an archive of several


SOURCES = {
    "squad1": [
        Source(f"{_SQUAD}/train-v1.1.json", "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955"),
        Source(f"{_SQUAD}/dev-v1.1.json", "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9"),
    ],
    "squad2": [
        Source(f"{_SQUAD}/train-v2.0.json", "68dcfbb971bd3e96d5b46c7177b16c1a4e7d4bdef19fb204502738552dede002"),
        Source(f"{_SQUAD}/dev-v2.0.json", "80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8"),
    ],
    "glove": [
        Source(
            "https://downloads.cs.stanford.edu/nlp/data/glove.6B.zip",
            "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
            "glove.6B.100d.txt",
        )
    ],
}


def fetch(names: Sequence[str], folder: Path | None = None) -> Iterator[Path]:
    """Yield each file's path once it is there. A file appears only whole, and with the right checksum."""
    check_names(names, SOURCES, "download")
    folder = folder or Path(pooch.os_cache("bidaf_keras"))
    pooch.get_logger().setLevel("WARNING")
    sources = [source for name in names for source in SOURCES[name]]
    for source in sources:
        path = folder / source.url.rpartition("/")[2]
        if not path.exists():
            _download(source, path)
        elif pooch.file_hash(str(path)) != source.sha256:
            raise BiDAFError(f"{path} differs from the official file. Move it away, or choose another folder.")
        yield path / source.member


def _download(source: Source, path: Path) -> None:
    _log.info(f"Downloading {source.url}")
    path.parent.mkdir(parents=True, exist_ok=True)
    files = pooch.Pooch(path.parent, "", {path.name: source.sha256}, {path.name: source.url}, _RETRIES)
    try:
        files.fetch(path.name, downloader=pooch.HTTPDownloader(chunk_size=1 << 16))
    except ValueError:
        raise BiDAFError(f"What {source.url} sent has the wrong checksum, so it was not kept.") from None
    except OSError as error:
        raise BiDAFError(f"Could not download {source.url}: {error}") from None
