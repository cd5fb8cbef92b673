"""Streams each pytest result to events.jsonl, beside this file, as it happens.

testimony writes this file into a temporary folder and loads it with `-p`. It changes no outcome and no output.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import ast
import contextlib
import faulthandler
import functools
import json
import linecache
import os
import reprlib
import signal
import sys
import sysconfig
from types import FrameType, TracebackType
from typing import Any, Dict, Generator, NamedTuple

import pytest

Json = Dict[str, Any]

FOLDER = os.path.dirname(os.path.abspath(__file__))
EVIDENCE_ATTRIBUTE = "testimony_evidence"
IMPORTED_KEY = "testimony_imported"
MAX_TEXT = 256 * 1024
MAX_FRAMES = 60
FRAMES_WITH_LOCALS = 3
MAX_LOCALS = 15
MAX_LOCAL_CHARS = 200

LIBRARY_FOLDERS = tuple({os.path.join(sysconfig.get_paths()[name], "") for name in ("stdlib", "purelib", "platlib")})


def hide_from_child_processes() -> None:
    """Tests see the PYTHONPATH that they would have had. xdist hands sys.path to its workers by itself."""
    first, separator, rest = os.environ.get("PYTHONPATH", "").partition(os.pathsep)
    if first == FOLDER and separator:
        os.environ["PYTHONPATH"] = rest
    elif first == FOLDER:
        del os.environ["PYTHONPATH"]


def keep_ends(text: str, limit: int = MAX_TEXT) -> str:
    half = limit // 2 - 20
    return text if len(text) <= limit else f"{text[:half]}...[{len(text) - 2 * half} chars omitted]...{text[-half:]}"


def exact_repr(value: object) -> str | None:
    try:
        return keep_ends(repr(value))
    except Exception:
        return None


class ShortRepr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxdict = self.maxlist = self.maxtuple = self.maxset = 8
        self.maxstring = self.maxother = MAX_LOCAL_CHARS

    def of(self, value: object) -> str:
        try:
            return keep_ends(self.repr(value), MAX_LOCAL_CHARS)
        except Exception:
            return f"<{type(value).__name__}>"


class Comparison(NamedTuple):
    frame: FrameType
    line: int
    left: str | None
    right: str | None


@functools.lru_cache(maxsize=32)
def plain_equalities(file: str) -> list[range]:
    """The lines of each `assert a == b`. In any other assert, the last comparison need not be the one that failed."""
    asserts = [node for node in ast.walk(ast.parse("".join(linecache.getlines(file)))) if isinstance(node, ast.Assert)]
    return [
        range(node.lineno, (getattr(node, "end_lineno", None) or node.lineno) + 1)
        for node in asserts
        if isinstance(node.test, ast.Compare)
        and [type(operator) for operator in node.test.ops] == [ast.Eq]
        and sum(other.lineno == node.lineno for other in asserts) == 1
    ]


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file or file.startswith(("<", FOLDER, *LIBRARY_FOLDERS))


def is_library(frame: FrameType) -> bool:
    hidden = frame.f_locals.get("__tracebackhide__", frame.f_globals.get("__tracebackhide__")) is True
    return hidden or is_installed(frame.f_code.co_filename)


def is_pytest(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("_pytest.", "pluggy."))


def locals_of(frame: FrameType) -> dict[str, str]:
    if frame.f_locals is frame.f_globals:
        return {}
    short = ShortRepr()
    names = [name for name in frame.f_locals if not name.startswith(("@", "__", "."))]
    shown = {name: short.of(frame.f_locals[name]) for name in names[:MAX_LOCALS]}
    if len(names) > MAX_LOCALS:
        shown["..."] = f"{len(names) - MAX_LOCALS} more"
    return shown


def describe_frames(entries: list[TracebackType]) -> list[Json]:
    while entries and (is_library(entries[0].tb_frame) or is_pytest(entries[0].tb_frame)):
        entries = entries[1:]
    if len(entries) > MAX_FRAMES:
        entries = entries[: MAX_FRAMES // 2] + entries[-MAX_FRAMES // 2 :]
    frames: list[Json] = []
    own_frames = 0
    for entry in reversed(entries):
        code = entry.tb_frame.f_code
        frame: Json = {"file": code.co_filename, "line": entry.tb_lineno, "function": code.co_name}
        source = linecache.getline(code.co_filename, entry.tb_lineno or 0).strip()
        if source:
            frame["source"] = keep_ends(source, 1000)
        if is_library(entry.tb_frame) or is_pytest(entry.tb_frame):
            frame["library"] = True
        else:
            own_frames += 1
            if own_frames <= FRAMES_WITH_LOCALS:
                frame["locals"] = locals_of(entry.tb_frame)
        frames.insert(0, frame)
    return frames


def imported_files(root: str) -> list[str]:
    """What was imported from outside the environment, and what may be an installed copy of the project's code."""
    own_names: set[str] = set()
    for folder in ("", "src", "lib"):
        with contextlib.suppress(Exception):
            own_names.update(name.partition(".")[0] for name in os.listdir(os.path.join(root, folder)))
    files = set()
    for name, module in list(sys.modules.items()):
        # A lazy module would load itself if it were asked in the usual way.
        with contextlib.suppress(Exception):
            file = object.__getattribute__(module, "__dict__")["__file__"]
            if not is_installed(file) or name.partition(".")[0] in own_names:
                files.add(os.path.abspath(file))
    return sorted(files)


class Witness:
    """Runs where the tests run, and puts what only that process can know on each failing report."""

    def __init__(self) -> None:
        self.comparisons: list[Comparison] = []

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_name != "_call_reprcompare":
            frame = frame.f_back
        if op == "==" and frame and frame.f_back:
            # The reprs are taken now because the values may change before the report is made.
            latest = Comparison(frame.f_back, frame.f_back.f_lineno, exact_repr(left), exact_repr(right))
            self.comparisons = [*self.comparisons[-15:], latest]

    def compared_values(self, deepest: TracebackType) -> Json:
        statements = plain_equalities(deepest.tb_frame.f_code.co_filename)
        lines = next((lines for lines in statements if deepest.tb_lineno in lines), range(0))
        values = {(c.left, c.right) for c in self.comparisons if c.frame is deepest.tb_frame and c.line in lines}
        # A statement that failed more than once may have had an earlier error raised again.
        return dict(zip(("actual", "expected"), values.pop())) if len(values) == 1 else {}

    def evidence_of(self, error: BaseException, traceback: TracebackType | None) -> Json:
        evidence: Json = {"error_type": type(error).__name__}
        entries = []
        while traceback:
            entries.append(traceback)
            traceback = traceback.tb_next
        # Tests patch builtins and objects misbehave. Less evidence is better than a broken run.
        with contextlib.suppress(Exception):
            evidence["frames"] = describe_frames(entries)
            if isinstance(error, AssertionError) and self.comparisons:
                evidence.update(self.compared_values(entries[-1]))
        return evidence

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        outcome = yield
        report = None if outcome.excinfo else outcome.get_result()
        if report is not None and report.failed and call.excinfo:
            # Plain data on a report is what xdist carries to the controller.
            setattr(report, EVIDENCE_ATTRIBUTE, self.evidence_of(call.excinfo.value, call.excinfo.tb))
        self.comparisons = []

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput[IMPORTED_KEY] = imported_files(str(session.config.rootpath))


class Recorder:
    """Runs in the controlling process alone, and writes events as they happen, a list of them on each line."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        # Bound now, because a test may mock any of these while its report is being written.
        self.write = os.write
        self.encode = json.JSONEncoder(separators=(",", ":"), default=str).encode
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self.descriptor = os.open(os.path.join(FOLDER, "events.jsonl"), flags, 0o600)
        self.stopped_by: str | None = None
        self.workers_collected = False
        self.held: list[Json] = []
        self.emit("start", rootdir=str(config.rootpath), packages=sysconfig.get_paths()["purelib"])

    def emit(self, event: str, **fields: object) -> None:
        self.held.append({"event": event, **fields})
        line = (self.encode(self.held) + "\n").encode("ascii")
        self.held = []
        # If a test closed the descriptor, the missing end event marks the run as incomplete.
        with contextlib.suppress(OSError):
            while line:
                line = line[self.write(self.descriptor, line) :]

    def emit_report(self, report: Any) -> None:
        # Each retry plugin has its own word for an attempt that will be repeated.
        outcome = report.outcome if report.outcome in ("passed", "failed", "skipped") else "rerun"
        fields: Json = {"id": report.nodeid, "when": report.when, "outcome": outcome}
        fields["seconds"] = getattr(report, "duration", None)
        evidence = vars(report).pop(EVIDENCE_ATTRIBUTE, None)
        if hasattr(report, "wasxfail"):
            fields["xfail"] = report.wasxfail
        if type(report).__name__.lower() == "subtestreport":
            fields["subtest"] = str(report.head_line)
        if hasattr(report, "node"):
            fields["worker"] = getattr(getattr(report.node, "gateway", None), "id", None)
        if report.when == "setup" and report.location[1] is not None:
            fields["line"] = report.location[1] + 1
        if isinstance(report.longrepr, (tuple, list)):
            fields["reason"] = str(report.longrepr[-1])
        elif report.longrepr is not None and not report.skipped:
            crash = getattr(report.longrepr, "reprcrash", None)
            fields["message"] = keep_ends(crash.message) if crash else None
            fields["text"] = keep_ends(report.longreprtext)
            fields["evidence"] = evidence
        # Each report repeats the sections of the phases before it, so the last one and the failing ones are enough.
        if report.sections and (report.failed or report.when == "teardown"):
            fields["sections"] = [(title, keep_ends(text)) for title, text in report.sections]
        # A phase that passed can wait for the next event: a crash before that makes its test an error anyway.
        if outcome == "passed" and report.when != "teardown":
            self.held.append({"event": "report", **fields})
        else:
            self.emit("report", **fields)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.emit("collecting", id=collector.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.emit_report(report)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.emit("deselected", ids=[item.nodeid for item in items])

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.emit("collected", ids=[item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        if not self.workers_collected:
            self.emit("collected", ids=ids)
        self.workers_collected = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.emit("imported", files=getattr(node, "workeroutput", {}).get(IMPORTED_KEY, []))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.emit("begin", id=nodeid)

    # First, so that our attribute is gone before the project's own reporters copy the report.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.emit_report(report)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stopped_by = excinfo.exconly()

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stopped_by = f"an internal error: {excinfo.exconly()}"

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.emit("imported", files=imported_files(str(self.config.rootpath)))
        self.emit("end", stopped_by=self.stopped_by or session.shouldfail or session.shouldstop or None)


def offer_stack_dump() -> None:
    """Before it kills a run that hangs, testimony signals each process named by such a file to say where it is."""
    if hasattr(faulthandler, "register") and signal.getsignal(signal.SIGUSR2) == signal.SIG_DFL:
        descriptor = os.open(os.path.join(FOLDER, f"{os.getpid()}.stack"), os.O_WRONLY | os.O_CREAT, 0o600)
        faulthandler.register(signal.SIGUSR2, descriptor, all_threads=True)


def pytest_configure(config: pytest.Config) -> None:
    offer_stack_dump()
    config.pluginmanager.register(Witness(), "testimony-witness")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config), "testimony-recorder")


hide_from_child_processes()
