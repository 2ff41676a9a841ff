"""Reads the parameters of users' functions."""

from __future__ import annotations

import inspect
import sys
from typing import Any


def signature(function: Any) -> inspect.Signature:
    """Also where an annotation names something that is imported only for a type checker."""
    if sys.version_info < (3, 14):
        return inspect.signature(function)
    from annotationlib import Format

    return inspect.signature(function, annotation_format=Format.FORWARDREF)
