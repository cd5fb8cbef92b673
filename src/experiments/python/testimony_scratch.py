"""In a scratch copy: confirms where modules came from, and keeps the run away from the user's test database.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import atexit
import json
import os
import re
import sys
from pathlib import Path
from typing import Any, Generator

import pytest

# testimony appends a line that fills this in.
PLAN: dict[str, Any] = {}

KEEPS_A_DATABASE = re.compile(r"(reuse|keep|persist)_?(db|database)|(db|database)_?(reuse|keep)")


def note(**fields: object) -> None:
    with open(PLAN["notes"], "a", encoding="ascii") as notes:
        notes.write(json.dumps(fields) + "\n")


def refuse(reason: str) -> None:
    note(refused=reason)
    pytest.exit(reason)


def installed_from_original() -> set[str]:
    """The files of each package that was built from the user's tree and is not editable."""
    files: set[str] = set()
    for folder in filter(os.path.isdir, sys.path):
        for receipt in Path(folder).glob("*.dist-info/direct_url.json"):
            source = json.loads(receipt.read_bytes())
            is_ours = f"{source['url']}/".startswith(f"{Path(PLAN['original']).as_uri()}/")
            if is_ours and not source.get("dir_info", {"editable": True}).get("editable"):
                lines = receipt.with_name("RECORD").read_text(encoding="utf-8").splitlines()
                files.update(os.path.normpath(os.path.join(folder, line.split(",")[0])) for line in lines)
    return files


@atexit.register
def note_installed_twins() -> None:
    """A project that was installed by copying is imported from site-packages, whatever version the copy holds."""
    changed, names = PLAN["changed_modules"], set(PLAN["changed_names"])
    if not names:
        return
    installed = installed_from_original()
    if not any(os.path.basename(file) in names for file in installed):
        installed = set()
    for name, module in list(sys.modules.items()):
        origin = str(getattr(module, "__dict__", {}).get("__file__"))
        is_twin = name in changed and "-packages" in origin and origin.replace(os.sep, "/").endswith(changed[name])
        if is_twin or origin in installed:
            note(installed=name, origin=origin)


def pytest_collection_finish() -> None:
    # A crash would skip the look at the end.
    note_installed_twins()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    options = vars(session.config.option)
    if "pytest_django" in sys.modules:
        options.update(reuse_db=False, create_db=True)
    for name, value in options.items():
        if value and KEEPS_A_DATABASE.search(name):
            refuse(f"The option {name} keeps a database between runs, and an experiment could alter it.")


def use_own_databases() -> None:
    for alias, database in sys.modules["django.conf"].settings.DATABASES.items():
        test = database.setdefault("TEST", {})
        if "sqlite" not in database["ENGINE"] and "spatialite" not in database["ENGINE"]:
            test["NAME"] = f"{(test.get('NAME') or 'test_' + str(database['NAME']))[:40]}_{PLAN['suffix']}"
        elif test.get("NAME") and "memory" not in str(test["NAME"]):
            test["NAME"] = os.path.join(os.path.dirname(PLAN["notes"]), f"{alias}.sqlite3")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, Any, None]:
    if fixturedef.argname == "django_db_setup":
        if fixturedef.func.__module__.startswith("pytest_django."):
            use_own_databases()
        elif "django_db_setup" not in fixturedef.argnames:
            refuse("The project replaces django_db_setup, so an experiment cannot be given a database of its own.")
    yield
