"""What a command may do to its process and a library may not: exit, silence logs, tune the allocator."""

import ctypes
import io
import logging
import os
import platform
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

import click

from bidaf_keras.cli.console import discard_output, note
from bidaf_keras.errors import BiDAFError

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h


@contextmanager
def user_errors() -> Iterator[None]:
    """Turn a user's mistake into one message and exit status 2."""
    _fill_closed_streams()
    # Users' text may hold characters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            yield
        finally:
            _flush_results()
    except click.ClickException as error:
        _show_click_error(error)
        sys.exit(error.exit_code)
    except click.Abort:
        note("Aborted!")
        sys.exit(1)
    except BrokenPipeError:  # as with `| head`, whose user needs no message
        sys.exit(1)
    except BiDAFError as error:
        note(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        note(f"Error: {error.strerror}: {error.filename}" if error.filename else f"Error: {error}")
        sys.exit(2)


def _fill_closed_streams() -> None:
    """Python makes a closed stream None, and the next file that is opened would get its descriptor and its output."""
    # Each `open` takes the lowest free descriptor. Standard output is opened for reading, so that no result is lost
    # without an error.
    for name, access, mode in (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="backslashreplace"))


def _flush_results() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        discard_output(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise BiDAFError(f"Cannot write to standard output: {error.strerror}") from None


def _show_click_error(error: click.ClickException) -> None:
    """click quotes arguments as they are, and a shell's wildcard can make any file's name an argument."""
    text = io.StringIO()
    error.show(text)
    for line in text.getvalue().removesuffix("\n").split("\n"):
        note(line)


def load_framework() -> None:
    """Import Keras and its backend without their start-up chatter. TF_CPP_MIN_LOG_LEVEL=0 shows it."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        return
    warnings.filterwarnings("ignore", module="keras|tensorflow|torch")
    with _without_standard_error():
        if import_module("bidaf_keras.backend").is_tensorflow():
            import_module("tensorflow").config.list_physical_devices()
            if find_spec("tensorflow_text"):
                import_module("tensorflow_text")
    for name in ("tensorflow", "absl", "tf2onnx"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """TensorFlow's C++ writes its first lines before it reads the log level."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as sink:  # noqa: PTH123
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(saved, 2)
        os.close(saved)


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and pays page faults for it again in the next step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        for option, value in ((_M_TRIM_THRESHOLD, -1), (_M_MMAP_MAX, 0), (_M_ARENA_MAX, 1)):
            libc.mallopt(option, value)
