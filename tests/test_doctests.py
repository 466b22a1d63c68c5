"""The examples in docstrings run, and give what they show."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import tablehit

PACKAGE = Path(tablehit.__file__).parent
MODULES = [
    ".".join(source.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for source in sorted(PACKAGE.rglob("*.py"))
    if b">>> " in source.read_bytes()
]


def test_modules_with_examples_are_found():
    assert "tablehit.common.notes" in MODULES


@pytest.mark.parametrize("name", MODULES)
def test_examples(name, doctest_names):
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    outcome = doctest.testmod(import_module(name), extraglobs=doctest_names, optionflags=flags)
    assert outcome.attempted
    assert not outcome.failed


@pytest.fixture(scope="module")
def doctest_names():
    """What an example may use without importing it: the `__all__` of each `examples.py` among the tests."""
    tests = Path(__file__).parent
    helpers = [".".join(path.relative_to(tests).with_suffix("").parts) for path in tests.rglob("examples.py")]
    return {name: getattr(module, name) for module in map(import_module, helpers) for name in module.__all__}
