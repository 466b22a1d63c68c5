"""The docs' examples run, and their links lead somewhere."""

import re
import subprocess
import sys

import pytest

from scripted import plan

PAID = "SELECT region, sum(amount) FROM sales WHERE status = 'paid' GROUP BY 1"


@pytest.fixture
def python(project, model, monkeypatch, tmp_path):
    model.will_reply(plan(PAID))
    monkeypatch.setenv("TABLEHIT_MODEL", "scripted")
    monkeypatch.setenv("TABLEHIT_BASE_URL", model.url)
    return lambda *arguments: subprocess.check_output([sys.executable, *arguments], cwd=project, encoding="utf-8")


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("docs/collections.md", "5132.29"),
        ("docs/python.md", "53843.40"),
        ("docs/plugin.md", "| East | 53843.40 |"),
        ("docs/charts.md", "bar "),
    ],
)
def test_a_pages_example_runs(project, python, page, printed):
    code = re.search(r"```python\n(.*?)```", (project / page).read_text(encoding="utf-8"), re.DOTALL)[1]
    assert printed in python("-c", code)


def test_the_example_pipeline_shows_the_computed_hit(python, model):
    model.will_reply(plan('SELECT sum("Amount (€)") FROM sales_all WHERE year(Date) = 2026'))
    assert "47074.35" in python("sample_data/rag_chat.py")


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page(project):
    linked = {}
    for page in [project / "README.md", *(project / "docs").glob("*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        linked[page.name] = {(page.parent / link).resolve() for link in re.findall(r"\]\((?!http)([^)#]+)", prose)}
    assert [path for paths in linked.values() for path in paths if not path.exists()] == []
    assert set((project / "docs").glob("*.md")) <= linked["README.md"]


def test_ci_runs_the_readmes_test_command(project):
    (command,) = re.findall(r"^python3 .*pytest.*$", (project / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert command in (project / ".ci/run").read_text()
