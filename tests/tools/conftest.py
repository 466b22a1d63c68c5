import pytest

from tablehit.tools import Toolbox


@pytest.fixture
def toolbox(analyst, orders):
    return Toolbox(analyst, root=orders.parent)


@pytest.fixture
def query(toolbox, write):
    """`csv_query` on the given text."""
    return lambda text, **arguments: toolbox.call("csv_query", {"path": write("t.csv", text).name, **arguments})
