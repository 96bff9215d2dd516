"""What goes wrong, and how the caller is told."""

import importlib
import numbers
import sys
import warnings
from types import FrameType, ModuleType


class InputError(ValueError):
    """Audio, turns or a transcript cannot be used. The message gives the file, the cause and a remedy."""


class WhospokeWarning(UserWarning):
    """Something was wrong but did not stop the work, such as a file that is cut off."""


def warn(message: str) -> None:
    """At the caller's line, however deep in this package it arose."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WhospokeWarning, stacklevel=level)


def check_numbers(whole: bool, **keywords: object) -> None:
    """The extension takes its keywords in one dict, so its own error would not say which is wrong."""
    for name, value in keywords.items():
        if value is not None and not isinstance(value, numbers.Integral if whole else numbers.Real):
            raise TypeError(f"{name} is {value!r}; give a {'whole ' * whole}number")


def extra(name: str) -> ModuleType:
    """Imports a package that is not installed with this one."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {name}; run `pip install {name}`", name=name) from error
