"""Prints, as JSON, the one-line edits that can be made to the Python files that are named.

A harmless edit changes no behaviour. A risky one may or may not break a test.
"""

import ast
import json
import sys

SWAPS = [(" == ", " != "), (" != ", " == "), (" is not ", " is "), (" and ", " or "), (" or ", " and ")]
SWAPS += [(" < ", " >= "), (" > ", " <= "), (" + ", " - "), (" += ", " -= "), ("if not ", "if "), ("True", "False")]


def edits_of(file):
    with open(file, encoding="utf-8") as source:
        text = source.read()
    lines = text.split("\n")
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    kinds = (ast.Assign, ast.AugAssign, ast.Return, ast.If, ast.While)
    for node in {
        node.lineno: node for each in functions for node in ast.walk(each) if isinstance(node, kinds)
    }.values():
        line = lines[node.lineno - 1]
        indent = line[: node.col_offset]
        if indent.strip() or line.lstrip().startswith("elif") or "#" in line or line.endswith("\\"):
            continue
        harmless = [f"{indent}# Checked.\n{line}", f"{indent}assert __name__\n{line}"]
        risky = [line.replace(old, new, 1) for old, new in SWAPS if old in line]
        if isinstance(node, ast.Return) and node.value and node.end_lineno == node.lineno:
            harmless.append(f"{indent}outcome_ = {ast.unparse(node.value)}\n{indent}return outcome_")
            risky.append(f"{indent}return None")
        yield {"file": file, "line": node.lineno, "harmless": harmless, "risky": risky}


json.dump([edit for file in sys.argv[1:] for edit in edits_of(file)], sys.stdout)
