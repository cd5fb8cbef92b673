"""Tells how a wrapper such as `uv run pytest` starts pytest, and ends the process before any test is collected."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

import pytest

# testimony appends a line that fills this in.
PLAN: dict[str, Any] = {}


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    given = list(early_config.invocation_params.args)
    ours = next(index for index, argument in enumerate(given) if argument.startswith("testimony_"))
    with open(PLAN["notes"], "w", encoding="ascii") as notes:
        json.dump({"program": sys.executable, "args": given[: ours - 1], "env": dict(os.environ)}, notes)
    os._exit(0)
