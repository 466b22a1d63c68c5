"""What can be checked of the page without a browser."""

import json
import re
from pathlib import Path

import pytest

import tablehit

PAGE = Path(tablehit.__file__).parent / "server/page"
SCRIPTS = sorted((PAGE / "static/js").rglob("*.js"))
STRING = r'"(?:[^"\\]|\\.)*"'


def chinese(script):
    """The texts of the zh.js files in the script's folder and in those above it."""
    sources = [path.read_text(encoding="utf-8") for up in script.parents if (path := up / "zh.js").exists()]
    pairs = re.findall(rf"^  ({STRING}|\w+):\s+({STRING})", "\n".join(sources), re.MULTILINE)
    return {json.loads(key) if key[0] == '"' else key: json.loads(text) for key, text in pairs}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: "/".join(path.parts[-2:]))
def test_each_text_has_its_chinese_and_nothing_is_set_as_html(script):
    source, known = script.read_text(encoding="utf-8"), chinese(script)
    for text in map(json.loads, re.findall(rf"\bt\(\s*({STRING})", source)):
        assert text in known
        assert set(re.findall(r"\{\w+\}", text)) == set(re.findall(r"\{\w+\}", known[text]))
    assert not re.search(r"[iI]nnerHTML|outerHTML|insertAdjacentHTML|document\.write", source)


def test_each_library_is_pinned_and_ships_with_its_licence():
    pinned = json.loads((PAGE / "bundling/package.json").read_text())["dependencies"]
    licences = (PAGE / "static/vendor/LICENSES.txt").read_text(encoding="utf-8")
    del pinned["esbuild"]
    assert [name for name, version in pinned.items() if f"{name} {version} (" not in licences] == []
