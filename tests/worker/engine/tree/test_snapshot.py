"""DuckDB leaves a key with a default value out of its tree, so a renamed key would read as absent. These catch that.

After upgrading DuckDB, run this file as a script to write a new snapshot, and mend the tree package for each
difference that git shows.
"""

import ast
import json
import re
from pathlib import Path

import duckdb

import tablehit.worker.engine.tree

HERE = Path(__file__).parent
SNAPSHOT = HERE / "snapshot.jsonl"
TREE = Path(tablehit.worker.engine.tree.__file__).parent
PACKAGE = TREE.parents[2]
OUR_OWN = {"items", "group", "where", "order", "ctes", "branches", "group_keys", "SELECT"}
"""The names of clauses, which the package uses as keys of its own dicts, and a word of an error's message."""


def trees():
    def without_positions(raw):
        return {key: value for key, value in raw.items() if not key.startswith("query_location")}

    connection = duckdb.connect()
    for sql in (HERE / "queries.sql").read_text().splitlines()[1:]:
        [(text,)] = connection.execute("SELECT json_serialize_sql($1, skip_default := true)", [sql]).fetchall()
        yield json.loads(text, object_hook=without_positions)


def strings(node):
    return {part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)}


def names_used():
    """Every tag in the tree package, and every string that it indexes by or passes to `get` or tests with `in`."""
    found = set()
    for path in TREE.glob("*.py"):
        module = ast.parse(path.read_text())
        found |= {text for text in strings(module) if re.fullmatch("[A-Z][A-Z_]+", text) and path.stem != "functions"}
        for node in ast.walk(module):
            if isinstance(node, ast.Subscript) and "Literal" not in ast.unparse(node.value):
                found |= strings(node.slice) - {"window"}
            elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get":
                found |= strings(node.args[0]) - {"window"}
            elif isinstance(node, ast.Compare) and ast.unparse(node.comparators[0]).endswith("raw"):
                found |= strings(node.left)
    return found - OUR_OWN


def test_duckdb_still_gives_the_trees_of_the_snapshot():
    assert list(trees()) == [json.loads(line) for line in SNAPSHOT.read_text().splitlines()]


def test_the_snapshot_has_every_key_and_tag_that_is_used():
    used, snapshot = names_used(), SNAPSHOT.read_text()
    assert {"filter_expr", "null_order", "sample", "COMPARE_IN"} <= used
    assert {name for name in used if f'"{name}"' not in snapshot} == set()


def test_no_other_package_reaches_into_a_node():
    """A node cannot be indexed, so its `raw` is the only way to DuckDB's keys."""
    assert not hasattr(tablehit.worker.engine.tree.Node, "__getitem__")
    tags = {name for name in names_used() if name.isupper() and "_" in name}
    outside = [path for path in PACKAGE.rglob("*.py") if TREE not in path.parents]
    for path in (path for path in outside if "worker.engine" in path.read_text(encoding="utf-8")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        assert not strings(module) & tags, path
        if TREE.parent in path.parents:
            assert not any(isinstance(node, ast.Attribute) and node.attr == "raw" for node in ast.walk(module)), path


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(json.dumps(tree, separators=(",", ":")) + "\n" for tree in trees()))
