"""Extracts the code that defines a test from the files around it, without running any of it.

Reads {"versions": [{path: text}], "queries": [[version, file, scopes]]} from standard input, and prints for each query
a list of [path, syntax, source]. Names are matched across all the files, which errs towards including too much.
"""

from __future__ import annotations

import ast
import doctest
import json
import posixpath
import re
import sys
from typing import Iterator, NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
CALLED_BY_PYTEST = re.compile(r"pytest_|pytestmark$|(async)?(set_?up|tear_?down)|__\w+__$|run$", re.IGNORECASE)
# These only choose tests or print, and a test that is not chosen is noticed in another way.
HARMLESS = re.compile(r"pytest_(addoption|report_header|terminal_summary|ignore_collect)$|__(all|author|version)__$")


class Part(NamedTuple):
    path: str
    owner: str | None
    """The class of which it is a member."""
    binds: frozenset[str]
    uses: frozenset[str]
    implicit: bool
    """It takes effect without being named."""
    syntax: str
    source: str


def names_used(node: ast.AST) -> frozenset[str]:
    names = set()
    for child in ast.walk(node):
        if isinstance(child, ast.Constant) and isinstance(child.value, str):
            names.add(posixpath.basename(child.value))
        for field in ("id", "attr", "arg"):
            if isinstance(getattr(child, field, None), str):
                names.add(getattr(child, field))
    return frozenset(names)


def names_bound(node: ast.AST) -> set[str]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        keywords = [word for call in node.decorator_list if isinstance(call, ast.Call) for word in call.keywords]
        return {node.name, *(str(getattr(word.value, "value", "")) for word in keywords if word.arg == "name")}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).split(".")[0]}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    return {name for child in ast.iter_child_nodes(node) for name in names_bound(child)}


def is_implicit(node: ast.stmt, binds: set[str]) -> bool:
    if any(HARMLESS.match(name) for name in binds):
        return False
    if not binds or "*" in binds or any(CALLED_BY_PYTEST.match(name) for name in binds):
        return True
    if isinstance(node, FUNCTIONS):
        return any(names_used(decorator) & {"autouse", "hookimpl"} for decorator in node.decorator_list)
    is_plain = isinstance(node, (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom, ast.ClassDef))
    patches = any(isinstance(target, (ast.Attribute, ast.Subscript)) for target in getattr(node, "targets", []))
    return patches or not is_plain or bool(names_used(node) & {"importorskip", "start", "setattr"})


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def parts_of(path: str, lines: list[str], body: list[ast.stmt], owner: str | None = None) -> Iterator[Part]:
    for node in body:
        if is_docstring(node) or isinstance(node, ast.Pass):
            continue
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            origin = f"from {'.' * node.level}{node.module or ''} " if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                text = f"{origin}import {alias.name}" + (f" as {alias.asname}" if alias.asname else "")
                bound = frozenset(names_bound(alias))
                yield Part(path, owner, bound, frozenset([alias.name]), "*" in bound, text, text)
            continue
        start = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", []))])
        end = node.end_lineno
        members: list[ast.stmt] = []
        if isinstance(node, ast.ClassDef):
            members, node.body, end = node.body, [], max(node.body[0].lineno - 1, node.lineno)
            end = next((number for number in range(node.lineno, end) if lines[number - 1].endswith(":")), end)
        for function in ast.walk(node):
            if isinstance(function, FUNCTIONS):
                function.body = [statement for statement in function.body if not is_docstring(statement)]
        binds = names_bound(node)
        source = "\n".join(lines[start - 1 : end])
        yield Part(path, owner, frozenset(binds), names_used(node), is_implicit(node, binds), ast.dump(node), source)
        yield from parts_of(path, lines, members, getattr(node, "name", None))


def file_parts(path: str, text: str) -> list[Part]:
    if path.endswith(".py"):
        try:
            return list(parts_of(path, text.split("\n"), ast.parse(text).body))
        except (SyntaxError, ValueError, AttributeError, RecursionError):
            pass
    whole = text.rstrip()
    return [Part(path, None, frozenset([posixpath.basename(path)]), frozenset(), True, whole, whole)]


def examples_in(text: str, dotted: str) -> str:
    """A doctest is the examples in a docstring, amid code that a fix may well change."""
    try:
        module = ast.parse(text)
        nodes = [node for node in ast.walk(module) if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
        named: list[ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]
        named = [node for node in nodes if node.name == dotted.rpartition(".")[2]]
        docstrings = [ast.get_docstring(node) or "" for node in named or [module]]
        examples = [each for docstring in docstrings for each in doctest.DocTestParser().get_examples(docstring)]
    except (SyntaxError, ValueError):
        return text
    return "".join(f">>> {example.source}{example.want}" for example in examples).rstrip()


def definition(parts: list[Part], file: str, scopes: list[str]) -> list[Part]:
    names = set(scopes) or {name for part in parts if part.path == file for name in part.binds}
    chosen: set[int] = set()
    while True:
        reached = [
            index
            for index, part in enumerate(parts)
            if index not in chosen and (part.owner is None or part.owner in names)
            if part.binds & names or (part.implicit and (part.path.endswith((".py", ".ambr")) or part.path == file))
        ]
        if not reached:
            return [parts[index] for index in sorted(chosen)]
        chosen.update(reached)
        names.update(name for index in reached for name in parts[index].uses)


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    versions = request["versions"]
    parts = [[part for path in sorted(texts) for part in file_parts(path, texts[path])] for texts in versions]
    answers = []
    for version, file, scopes in request["queries"]:
        text = versions[version].get(file, "")
        is_test_file = re.search(r"(^|/)test_[^/]*$|_test\.py$", file)
        if file.endswith(".py") and len(scopes) == 1 and ("." in scopes[0] or not is_test_file) and ">>>" in text:
            examples = examples_in(text, scopes[0])
            if examples:
                answers.append([[file, examples, examples]])
                continue
        answers.append([[part.path, part.syntax, part.source] for part in definition(parts[version], file, scopes)])
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
