"""The errors that users can act on. Each message names the cause and the cure."""

from importlib.util import find_spec


class CausalError(ValueError):
    """Base class. The command line prints these without a traceback."""


class SettingError(CausalError):
    """A setting or option has a value that cannot work."""


class ModelError(CausalError):
    """A model folder is missing, damaged or of an unusable kind."""


class InputError(CausalError):
    """A file or a text cannot be read as it is."""


class FormatVersionError(CausalError):
    """Something was stored by a newer release."""


class MissingExtraError(CausalError, ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"This needs {module}, which comes with the '{extra}' extra. "
                f'In the spacy-causal source folder, run: pip install ".[{extra}]"'
            )


def check_version(what: str, found: int, known: int) -> None:
    if found > known:
        raise FormatVersionError(
            f"{what} has format version {found}, and this release reads up to {known}. "
            "Upgrade spacy-causal."
        )
