"""Notes what a test's result depended on besides its code, for each test that fails or that `verify` watches.

It changes no outcome and no output. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import contextlib
import dataclasses
import decimal
import enum
import fractions
import hashlib
import itertools
import json
import os
import sys
from typing import Any, Generator, Iterator

import pytest

# testimony appends a line that fills this in.
PLAN: dict[str, Any] = {}

PLAIN_TYPES = (type(None), int, float, complex, str, bytes, range, enum.Enum, decimal.Decimal, fractions.Fraction)
MAX_VALUES = 2000
MAX_CHARS = 2000
INI_SETTINGS = ("usefixtures", "doctest_optionflags", "timeout")


def stable_repr(value: object, counter: Iterator[int]) -> str:
    """The same in every process: no address, no order of a set, and no code of the project is called."""
    if next(counter) > MAX_VALUES:
        return "..."
    if isinstance(value, PLAIN_TYPES):
        return value.name if isinstance(value, enum.Enum) else repr(value)
    if isinstance(value, (set, frozenset)):
        members = sorted(stable_repr(each, counter) for each in value) if len(value) < 100 else [f"{len(value)} items"]
        return "{" + ", ".join(members) + "}"
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda pair: str(pair[0]))
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(stable_repr(each, counter) for each in value[:MAX_VALUES]) + "]"
    return value.__name__ if isinstance(value, type) else f"<{type(value).__name__}>"


def parameters_of(item: pytest.Item) -> str:
    text = "(unreadable)"
    with contextlib.suppress(Exception):
        values = getattr(getattr(item, "callspec", None), "params", {})
        text = "\n".join(f"{name} = {stable_repr(value, itertools.count())}" for name, value in values.items())
    if len(text) <= MAX_CHARS:
        return text
    return f"{text[:MAX_CHARS]}... {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"


def settings_of(config: pytest.Config) -> str:
    """The settings with which a failing test can be made to pass."""
    filters = [*config.getini("filterwarnings"), *(config.getoption("pythonwarnings") or [])]
    plugins = [name for name in config.getoption("plugins") if not name.startswith(("no:", "testimony_"))]
    lines = [*(f"-W {each}" for each in filters), *(f"-p {name}" for name in plugins)]
    for name in INI_SETTINGS:
        # It is unknown without its plugin.
        with contextlib.suppress(ValueError):
            lines += [f"{name} = {config.getini(name)}"] if config.getini(name) else []
    return "\n".join([*lines, *(["python -O"] if sys.flags.optimize else [])])


def id_of(item: pytest.Item, root: str) -> str:
    _, separator, rest = item.nodeid.partition("::")
    if str(item.config.rootpath) == root:
        return item.nodeid
    return os.path.relpath(item.path, root).replace(os.sep, "/") + separator + rest


@dataclasses.dataclass
class Attempts:
    parameters: str
    raised: bool = False
    failed: bool = False
    skips: int = 0


class Observer:
    def __init__(self, config: pytest.Config) -> None:
        self.root = str(config.invocation_params.dir)
        self.watched = set(PLAN.get("watched", []))
        self.settings = settings_of(config)
        self.attempts: dict[pytest.Item, Attempts] = {}
        self.found: list[str] = []
        self.opened: set[str] = set()
        # Bound now, because tests mock them.
        self.write = os.write
        self.encode = json.JSONEncoder().encode
        self.descriptor = os.open(PLAN["notes"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def note(self, **fields: object) -> None:
        with contextlib.suppress(OSError):
            self.write(self.descriptor, (self.encode(fields) + "\n").encode("ascii"))

    def note_opening(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            with contextlib.suppress(Exception):
                self.opened.add(os.path.relpath(os.fsdecode(arguments[0]), self.root).replace(os.sep, "/"))

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if "watched" in PLAN:
            self.found.append(id_of(item, self.root))

    def pytest_collection_finish(self) -> None:
        self.note(found=self.found)

    def pytest_unconfigure(self) -> None:
        with contextlib.suppress(OSError):
            os.close(self.descriptor)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        # Before the test runs, since it may change its parameters.
        self.attempts[item] = Attempts(parameters_of(item) if hasattr(item, "callspec") else "")
        self.opened.clear()
        yield
        self.attempts.pop(item, None)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        outcome = yield
        attempts = self.attempts.get(item)
        if outcome.excinfo or attempts is None:
            return
        report = outcome.get_result()
        # Plugins that retry, or that rewrite reports, can hide an exception behind a pass.
        attempts.raised = attempts.raised or (call.excinfo is not None and not report.skipped)
        attempts.failed = attempts.failed or report.failed
        attempts.skips += report.skipped
        if attempts.failed or (self.watched and id_of(item, self.root) in self.watched):
            facts = {"parameters": attempts.parameters, "pytest settings": self.settings}
            xfail = hasattr(report, "wasxfail")
            opened = sorted(file for file in list(self.opened) if not file.startswith("../"))
            test = id_of(item, self.root)
            self.note(test=test, facts=facts, raised=attempts.raised, skips=attempts.skips, xfail=xfail, opened=opened)


def pytest_configure(config: pytest.Config) -> None:
    observer = Observer(config)
    config.pluginmanager.register(observer, "testimony-circumstances")
    if PLAN.get("notes_files") and hasattr(sys, "addaudithook"):
        sys.addaudithook(observer.note_opening)
