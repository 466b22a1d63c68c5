"""A change to the reader, or to a library that it uses, makes files be read again."""

import ast
import sys
from importlib.metadata import packages_distributions

import pytest

from tablehit import TablehitError
from tablehit.storage.reader_version import LIBRARIES, digest_of


def test_a_change_in_any_folder_or_library_changes_the_version(write, tmp_path):
    module = write("worker/moved/elsewhere/rule.py", "LIMIT = 1")
    before = digest_of(tmp_path, ["27.0"])
    assert digest_of(tmp_path, ["27.0"]) == before
    assert digest_of(tmp_path, ["27.1"]) != before
    module.write_text("LIMIT = 2")
    assert digest_of(tmp_path, ["27.0"]) != before


def test_a_package_without_source_is_an_error(tmp_path):
    with pytest.raises(TablehitError, match="source files are missing"):
        digest_of(tmp_path, [])


def test_every_library_that_the_reader_imports_is_listed(project):
    imported = set()
    for source in (project / "plugin/tablehit/worker/reading").rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    outside, owners = imported - sys.stdlib_module_names - {"tablehit"}, packages_distributions()
    assert "pyarrow" in outside
    assert {owners[name][0].lower().replace("_", "-") for name in outside} <= set(LIBRARIES)
