"""A real Chromium, driven against real servers. Without one, these tests are skipped."""

import shutil

import pytest

ADMIN_KEY = "the-admin-key"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")


@pytest.fixture(scope="module")  # not for the session: while Playwright runs, no other test can start an event loop
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="The page's tests need the package playwright.")
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("The page's tests need Chromium or Chrome on the PATH.")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens the page of a server at some view. The test fails on a script error, a breach of the page's
    Content-Security-Policy, or a request to another host."""
    contexts, faults = [], []

    def visit(server, view="ask", *, key=ADMIN_KEY, width=1200, height=800, locale="en-GB", **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, locale=locale, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: server.url in sent.url or faults.append(sent.url))
        page.goto(f"{server.url}/#key={key}" if key else server.url)
        page.wait_for_selector("main")
        page.evaluate("view => { location.hash = '#/' + view }", view)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def serve(browser, start, tmp_path_factory):
    """Starts a server on a collection of these files, with a knowledge file, an audit record and an admin key.

    The server has them as `.drive`, `.knowledge` and `.audit`.
    """
    started = []

    def serve(files, *flags, **settings):
        home = tmp_path_factory.mktemp("page")
        drive, knowledge, audit = home / "drive", home / "knowledge.yaml", home / "audit"
        drive.mkdir()
        for name, content in files.items():
            (drive / name).parent.mkdir(parents=True, exist_ok=True)
            (drive / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        own = [
            "--collection",
            "--set",
            "max_files=20",
            "--set",
            f"knowledge_file={knowledge}",
            "--set",
            f"audit_dir={audit}",
        ]
        server = start(root=drive, flags=[*own, *flags], **{"admin_key": ADMIN_KEY} | settings)
        server.drive, server.knowledge, server.audit = drive, knowledge, audit
        started.append(server)
        return server

    yield serve
    for server in started:
        server.stop()
