import asyncio
import os
import re

import pytest

from scripted import plan
from tablehit import Access
from tablehit.tools import Toolbox

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"  # Haystack reads it on import, before any fixture runs


@pytest.fixture
def uploads(orders, model, monkeypatch):
    """`uploads/orders.csv` under the working directory, and a model that sums its paid orders by region."""
    monkeypatch.chdir(orders.parent)
    folder = orders.parent / "uploads"
    folder.mkdir()
    orders.rename(folder / orders.name)
    model.will_reply(plan("SELECT region, sum(amount) AS paid FROM orders WHERE status = 'paid' GROUP BY 1"))
    return folder


@pytest.fixture
def toolbox(analyst, uploads):
    return Toolbox(analyst, root=uploads)


@pytest.fixture(params=["sync", "async"])
def either(request):
    """Picks a method's sync or async form, and makes it sync."""

    def pick(sync, asynchronous):
        return sync if request.param == "sync" else lambda *args, **more: asyncio.run(asynchronous(*args, **more))

    return pick


@pytest.fixture
def run_page(project, uploads, model, monkeypatch, capsys):
    """Runs a manual page's Python, with the model set in the environment. Gives what each block printed."""
    monkeypatch.setenv("TABLEHIT_MODEL", "scripted")
    monkeypatch.setenv("TABLEHIT_BASE_URL", model.url)

    def run(page):
        names, printed = {}, []
        for code in re.findall(r"```python\n(.*?)```", (project / "docs" / page).read_text("utf-8"), re.DOTALL):
            exec(code, names)
            printed.append(capsys.readouterr().out)
        return printed

    return run


@pytest.fixture
def guarded(analyst):
    """Shows each user the orders of their region."""
    return analyst.with_options(access=lambda user, _: Access(where={"region": [user["region"]]}))
