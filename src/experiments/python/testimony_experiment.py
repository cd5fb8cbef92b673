"""Runs just the planned tests, in the planned order, in one process, and leaves the project's own reports alone.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import glob
import json
import os
from pathlib import Path
from typing import Any, Generator

import pytest

# testimony appends a line that fills this in.
PLAN: dict[str, Any] = {}

OVERRIDDEN_OPTIONS = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "numprocesses": 0,
    "reruns": 0,
    "force_reruns": None,
    "stepwise": False,
    "looponfail": False,
    "usepdb": False,
    "testmon": False,
    "xmlpath": None,
    "json_report": False,
    "report_log": None,
    "htmlpath": None,
    "allure_report_dir": None,
    "ctrf": None,
    "pastebin": None,
}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    # pytest-cov starts this early, and would first erase the project's data.
    early_config.known_args_namespace.cov_source = []
    yield


def configured_paths(config: pytest.Config) -> list[str]:
    """Where pytest would look for tests had the caller named none."""
    own = [path for path in config.getoption("file_or_dir") if path not in PLAN["arguments"]]
    testpaths = [path for pattern in config.getini("testpaths") for path in sorted(glob.glob(pattern, recursive=True))]
    return own or testpaths or [str(config.invocation_params.dir)]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, None]:
    options = vars(config.option)
    flags = ["-n", "0"] if options.get("numprocesses") else []
    flags += ["--randomly-dont-reorganize"] if "randomly_seed" in options else []
    with open(PLAN["notes"], "a", encoding="ascii") as notes:
        notes.write(json.dumps({"flags_for_order": flags}) + "\n")

    options.update({name: value for name, value in OVERRIDDEN_OPTIONS.items() if name in options})
    options.update(cov_source=[], log_file=os.devnull)
    if options.get("basetemp"):
        # pytest empties this folder when it starts.
        options["basetemp"] = os.path.join(os.path.dirname(PLAN["notes"]), "basetemp")
    if PLAN["as_configured"]:
        config.args = configured_paths(config)
    else:
        config.args, options["pyargs"] = PLAN["files"], False
    config.pluginmanager.register(Selector(config), "testimony-selector")
    yield


class Selector:
    def __init__(self, config: pytest.Config) -> None:
        self.root = config.invocation_params.dir
        files = [self.root / file for file in PLAN["files"]]
        self.needed = {path for file in files for path in (file, *file.parents)}
        self.stoppers: dict[str, pytest.Session] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and report.nodeid in self.stoppers:
            self.stoppers[report.nodeid].shouldfail = "the test under investigation failed"

    # Last, so that it only ever adds to what the project ignores.
    @pytest.hookimpl(trylast=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_needed = collection_path in self.needed or collection_path.name == "__init__.py"
        return True if PLAN["as_configured"] and not is_needed else None

    def by_id(self, items: list[pytest.Item]) -> dict[str, list[pytest.Item]]:
        """Each item under its own id and under its file's."""
        found: dict[str, list[pytest.Item]] = {}
        files = {path: os.path.relpath(path, self.root).replace(os.sep, "/") for path in {item.path for item in items}}
        for item in items:
            file = files[item.path]
            found.setdefault(file, []).append(item)
            found.setdefault(f"{file}::{item.nodeid.partition('::')[2]}", []).append(item)
        return found

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        collected = list(items)
        yield
        available = self.by_id(items if PLAN["as_configured"] else collected)
        items[:] = [item for test in PLAN["tests"] for item in available.get(test, [])]
        self.stoppers = {item.nodeid: item.session for item in available.get(PLAN.get("stop_at", ""), [])}
        for node in {node for item in items for node in item.listchain()}:
            # A retry would hide the very failure that is looked for.
            node.own_markers[:] = [mark for mark in node.own_markers if mark.name != "flaky"]
