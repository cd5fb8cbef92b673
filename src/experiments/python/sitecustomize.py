"""Keeps every Python process of an experiment inside the scratch copy, and notes each time that one reaches out of it.

An editable install points at the user's own tree, through sys.path or through a finder of its own.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import re
import sys
from types import ModuleType
from typing import Any, Sequence

# testimony appends a line that fills this in, and then one that calls `install`.
PLAN: dict[str, Any] = {}

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# The positions of the arguments that name what an operation changes.
CHANGING = {"os.remove": [0], "os.rename": [0, 1], "os.rmdir": [0], "os.mkdir": [0], "os.truncate": [0]}
CHANGING.update({"shutil.rmtree": [0], "sqlite3.connect": [0], "os.symlink": [1], "os.link": [1], "os.chmod": [0]})

SITE = os.path.dirname(os.path.abspath(__file__))
RUNS_PYTHON = re.compile(r"(?:^|[\s/\\])(?:python|pypy)[\w.]*[\s\"']*(?P<isolated>(?:-[A-Za-z]+\s+)*-[BbOqSsu]*[IE])?")


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


class Boundary:
    def __init__(self) -> None:
        self.original, self.copy = PLAN["original"], PLAN["copy"]
        own = [os.path.realpath(folder) for folder in (sys.prefix, sys.base_prefix)]
        self.shared = [*PLAN["shared"], *(folder for folder in own if not is_within(self.original, folder))]
        self.real_folders: dict[str, str] = {}
        self.is_editable = False
        # Bound now, because tests mock them.
        self.realpath, self.write, self.encode = os.path.realpath, os.write, json.JSONEncoder().encode
        self.descriptor = os.open(PLAN["notes"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def note(self, **fields: object) -> None:
        self.write(self.descriptor, (self.encode(fields) + "\n").encode("ascii"))

    def resolve(self, path: str) -> str:
        """`realpath`, which would slow each start if it were asked about the same folders again and again."""
        folder, name = os.path.split(path)
        if not os.path.isabs(path) or name in ("", ".", "..") or os.path.islink(path):
            return self.realpath(path)
        if folder not in self.real_folders:
            self.real_folders[folder] = self.realpath(folder)
        return os.path.join(self.real_folders[folder], name)

    def in_original(self, path: str) -> str | None:
        """The path relative to the user's tree, if that is where it leads."""
        real = self.resolve(path)
        if not is_within(real, self.original) or any(is_within(real, folder) for folder in self.shared):
            return None
        return real[len(self.original) + 1 :]

    def moved(self, path: str) -> str:
        relative = self.in_original(path) if os.path.isabs(path) else None
        return path if relative is None else os.path.join(self.copy, relative)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        others = (finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None:
            return None
        folders = spec.submodule_search_locations
        moved_folders = None if folders is None else [self.moved(folder) for folder in folders]
        if not spec.has_location or not spec.origin:
            if folders is not None and moved_folders != list(folders):
                spec.submodule_search_locations = moved_folders
            return spec
        origin = self.moved(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        folders = None if folders is None else [os.path.dirname(origin)]
        return importlib.util.spec_from_file_location(name, origin, submodule_search_locations=folders)

    def note_change(self, path: str) -> None:
        """What one experiment leaves in the copy is undone before the next."""
        if path != self.copy and is_within(path, self.copy):
            self.note(touched=path[len(self.copy) + 1 :].replace(os.sep, "/"))

    def check(self, path: object, writes: bool) -> None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        name = os.fsdecode(path)
        if name.startswith("file:"):
            name = name[len("file:") :].partition("?")[0]
        relative = self.in_original(name)
        if relative is None:
            if writes and "__pycache__" not in name:
                self.note_change(self.resolve(name))
            return
        self.note(**{"wrote" if writes else "read": relative.replace(os.sep, "/")})
        if writes:
            raise PermissionError(f"An experiment may not change {name}")

    def check_child(self, command: Any, environment: Any) -> None:
        """A Python that is started without this module imports whatever an editable install points at."""
        words = [os.fsdecode(word) for word in (command if isinstance(command, (list, tuple)) else [command])]
        python = RUNS_PYTHON.search(" ".join(words))
        is_script = os.path.isfile(os.path.join(os.path.dirname(sys.executable), os.path.basename(words[0])))
        inherits = SITE in str((os.environ if environment is None else environment).get("PYTHONPATH"))
        if (python and python["isolated"]) or ((python or is_script) and not inherits):
            self.note(unguarded=os.path.basename(words[0]))

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self.check(arguments[0], bool(arguments[2] & WRITING))
        elif event == "subprocess.Popen":
            if self.is_editable and arguments[1]:
                self.check_child(arguments[1], arguments[3])
        elif not (event == "os.mkdir" and os.path.isdir(arguments[0])):
            for position in CHANGING[event]:
                self.check(arguments[position], writes=True)


def run_shadowed_module() -> None:
    """Debian, and some projects, have a sitecustomize of their own."""
    spec = importlib.machinery.PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != SITE])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def install() -> None:
    boundary = Boundary()
    moved = [boundary.moved(entry) for entry in sys.path]
    boundary.is_editable = moved != sys.path or any("editable" in name for name in sys.modules)
    sys.path[:] = moved
    sys.meta_path.insert(0, boundary)
    if hasattr(sys, "addaudithook"):
        watched = {"open", "subprocess.Popen", *CHANGING}
        sys.addaudithook(lambda event, arguments: boundary.audit(event, arguments) if event in watched else None)
    boundary.note(guarded=True)
    run_shadowed_module()
