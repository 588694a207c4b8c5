"""The one error that users' mistakes raise."""

from importlib.util import find_spec


class BiDAFError(ValueError):
    """Input that cannot be used: a text, file, model or setting. The message names the cause."""


class CannotStart(BiDAFError):
    """No child process can be started, which is no fault of the file that it was for."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Explain how to install `modules` if any is missing, without importing them."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise BiDAFError(
            f"{purpose} needs the '{extra}' extra ({', '.join(missing)} not found). "
            f'In the project\'s folder, run: pip install ".[{extra}]"'
        )
