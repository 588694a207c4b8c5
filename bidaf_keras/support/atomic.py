"""Writes that either happen whole or not at all, and that destroy nothing but what they replace."""

import glob
import logging
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import file_on_disk

_log = logging.getLogger(__name__)

_STANDARD_INPUT, _STANDARD_OUTPUT, _STANDARD_ERROR = 0, 1, 2


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that would replace an input, or that lies in a model."""
    if _open_descriptor(output) is None:
        _check_outside_models(output)
    if not output.is_file():
        return
    sources = [file_on_disk(path) for path in inputs]
    places = [output, *output.resolve().parents]  # an input may be a whole folder
    is_named = any(source.exists() and source.samefile(place) for source in sources for place in places)
    if is_named or _is_open_as(output, _STANDARD_INPUT):
        raise BiDAFError(f"{output} is also an input, and would be lost. Choose another output.")


def _check_outside_models(output: Path) -> None:
    for folder in Path(os.path.realpath(output)).parents:
        # The manifests of a model folder or an ONNX export, of a SavedModel, and of the versions that a server watches.
        manifests = [folder / "bidaf.json", folder / "assets.extra/bidaf.json"]
        if folder.name == "saved_model":
            manifests += folder.glob("*/assets.extra/bidaf.json")
        for manifest in manifests:
            with suppress(OSError):
                if manifest.is_file() and b'"format_version"' in manifest.read_bytes():  # not a user's own settings
                    raise BiDAFError(f"{output} is inside the model {folder}. Choose an output outside it.")


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `path`, with its permissions."""
    if path.is_dir():
        raise BiDAFError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # a pipe or device, which must not be replaced
        yield path
    elif (descriptor := _open_descriptor(path)) is not None:
        # As with `--output /dev/stdout >> log.txt`. To open the path again would empty the log.
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder) / "output"
            draft.touch()
            yield draft
            with _writing(path), draft.open("rb") as source, open(descriptor, "wb", closefd=False) as stream:
                shutil.copyfileobj(source, stream)
    else:
        with _draft(path, Path.touch, 0o666) as draft:
            yield draft
            with _writing(path):
                _flush(draft)
                _copy_permissions(path, draft)
                draft.replace(path.resolve())


@contextmanager
def draft_folder(beside: Path) -> Iterator[Path]:
    """Yield an empty hidden folder, and remove it unless it was renamed."""
    _check_outside_models(beside)
    with _draft(beside, Path.mkdir, 0o777) as draft:
        yield draft


def publish_folder(draft: Path, path: Path, replace: bool = True) -> None:
    """Rename `draft` to `path`. What was there hands on its permissions, and goes only once the new folder stands."""
    with _writing(path):
        target = path.resolve()
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
                _copy_permissions(target / file.relative_to(draft), file)
        if not replace or not target.exists():
            draft.rename(target)
            return
        previous = _hidden_sibling(target, "previous")
        try:
            target.rename(previous)
            draft.rename(target)
        except BaseException:
            if previous.exists():
                previous.rename(target)
            raise
        _copy_permissions(previous, target)
        # Under a draft's name, so that the next write finishes the removal if this process is killed.
        _remove(previous.rename(_hidden_sibling(target, "partial")))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Name the user's path in an error, and not a draft's."""
    try:
        yield
    except OSError as error:
        raise BiDAFError(f"Cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _draft(path: Path, create: Callable[[Path, int], None], mode: int) -> Iterator[Path]:
    """A hidden file or folder beside `path`, since a rename is atomic only within one file system.

    It is locked while this process lives, which tells it from the drafts of killed ones.
    """
    with ExitStack() as stack:
        with _writing(path):
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts(target)
            with suppress(FileNotFoundError):
                mode &= target.stat().st_mode | stat.S_IRWXU  # what is private stays so while it is written
            while True:
                draft = _hidden_sibling(target, "partial")
                create(draft, mode)
                stack.callback(_remove, draft)
                stack.enter_context(_lock(draft, wait=True))
                if draft.exists():  # unless another process removed it in the moment before it was locked
                    break
        yield draft


def _hidden_sibling(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.{suffix}")


def _hidden_siblings(path: Path, suffix: str) -> list[Path]:
    return list(path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.{suffix}"))


def _remove_abandoned_drafts(target: Path) -> None:
    for draft in _hidden_siblings(target, "partial"):
        with _lock(draft, wait=False) as is_abandoned:
            if is_abandoned:
                _remove(draft)
    for previous in _hidden_siblings(target, "previous"):  # perhaps the only copy, so never removed
        _log.warning(f"A stopped command left an earlier {target.name} as {previous}. Rename or delete it.")


@contextmanager
def _lock(path: Path, wait: bool) -> Iterator[bool]:
    """Yield whether the lock was got. Windows and some network file systems have none."""
    with ExitStack() as stack:
        is_locked = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_locked = True
        yield is_locked


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.chmod(stat.S_IRWXU)  # a read-only folder cannot be emptied
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _copy_permissions(old: Path, new: Path) -> None:
    if not old.exists():
        return
    status = old.stat()
    mode = stat.S_IMODE(status.st_mode)
    if sys.platform != "win32":
        with suppress(OSError):  # only a member may give a file to a group, and only root to another user
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
        if new.stat().st_gid != status.st_gid:
            mode &= ~stat.S_IRWXG
    with suppress(OSError):  # some file systems have no permissions
        new.chmod(mode)


def _open_descriptor(path: Path) -> int | None:
    """The file descriptor that `path` stands for, if this process was handed it to write to."""
    descriptors = [_STANDARD_OUTPUT, _STANDARD_ERROR]
    if str(path.parent) in ("/dev/fd", "/proc/self/fd") and path.name.isdecimal():
        descriptors = [int(path.name)]
    return next((descriptor for descriptor in descriptors if _is_open_as(path, descriptor)), None)


def _is_open_as(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False
