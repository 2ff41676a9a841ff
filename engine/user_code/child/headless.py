"""Keeps a script's sleeps, screen clearing, windows and progress bars out of the way."""

from __future__ import annotations

import dis
import importlib.util
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# These only show things, so a script learns the same without them.
FOR_SHOW = "matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython", "ipywidgets", "tqdm"
FOR_SHOW += ("pyvirtualdisplay", "imageio", "tensorboardX")  # type: ignore[assignment]


class _AfterImport:
    def __init__(self, name: str, change: Callable[[Any], None]) -> None:
        self._name, self._change = name, change

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        sys.meta_path.remove(self)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            sys.meta_path.insert(0, self)
        if spec is not None:
            self._loader: Any = spec.loader
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> Any:
        return self._loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._change(module)


def after_import(name: str, change: Callable[[Any], None]) -> None:
    sys.meta_path.insert(0, _AfterImport(name, change))


class _Nothing:
    """Takes any call, attribute or index, and does nothing."""

    def _itself(self, *_: Any, **__: Any) -> Any:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __add__ = __radd__ = __mul__ = __sub__ = _itself
    __truediv__ = __rmul__ = _itself

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __exit__(self, *_: Any) -> None: ...

    def __contains__(self, part: Any) -> bool:
        return False

    def __iter__(self) -> Iterator[Any]:
        """As many as the caller unpacks: `figure, (left, right) = plt.subplots(1, 2)`."""
        frame = sys._getframe(1)
        now = [each for each in dis.get_instructions(frame.f_code) if each.offset <= frame.f_lasti][-1]
        return iter([self] * (now.argval if now.opname == "UNPACK_SEQUENCE" else 0))


class _Bar(_Nothing):
    def __init__(self, iterable: Any = (), *_: Any, **__: Any) -> None:
        self._iterable, self.n = iterable, 0

    def __iter__(self) -> Iterator[Any]:
        return iter(self._iterable)

    write = staticmethod(print)


class _StandIns:
    """Comes last, so it answers only for what is not installed."""

    def __init__(self, listener: Callable[[str], None]) -> None:
        self._listener = listener

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        installed = top in sys.modules and getattr(sys.modules[top], "__loader__", None) is not self
        if top not in FOR_SHOW or installed:
            return None
        frame: Any = sys._getframe(1)
        while "importlib" in frame.f_code.co_filename or frame.f_code.co_filename == __file__:
            frame = frame.f_back
        if "site-packages" in frame.f_code.co_filename:  # a library copes with its absence, but not with this
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._listener(module.__name__.partition(".")[0])
        vars(module).update(__getattr__=_Nothing().__getattr__, __all__=[])
        if module.__name__.startswith("tqdm"):
            vars(module).update(dict.fromkeys(("tqdm", "tqdm_notebook"), _Bar))
            vars(module).update(dict.fromkeys(("trange", "tnrange"), lambda *given, **_: _Bar(range(*given))))


def _unless_clearing(run: Callable[..., Any]) -> Callable[..., Any]:
    return lambda command, *given, **named: (
        0 if command in ("clear", "cls", ["clear"], ["cls"]) else run(command, *given, **named)
    )


def install(stood_in: Callable[[str], None]) -> dict[str, Any]:
    """`stood_in` hears of each missing package. Returns the names that a notebook has from the start."""
    os.environ.update(MPLBACKEND="agg", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", TQDM_DISABLE="1")
    sleep, nothing = time.sleep, _Nothing()
    time.sleep = lambda seconds: sleep(seconds) if threading.current_thread().name != "MainThread" else None
    os.system, subprocess.call = _unless_clearing(os.system), _unless_clearing(subprocess.call)
    after_import("matplotlib", lambda module: vars(module).update(use=nothing))
    after_import("matplotlib.pyplot", lambda module: vars(module).update(show=nothing, pause=nothing))
    sys.meta_path.append(_StandIns(stood_in))
    sys.modules["turtle"] = turtle = ModuleType("turtle")  # it is installed, but would open a window
    vars(turtle).update(__getattr__=nothing.__getattr__)
    return {"display": nothing, "get_ipython": nothing}
