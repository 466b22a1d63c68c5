"""`tablehit ui`, from the command to the page in the browser."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import url2pathname

import pytest


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_browser_gets_a_key_that_may_edit_and_no_other_user_does(browser, write, wait_for):
    drive = write("drive/sales.csv", "Region,Amount\nEast,10\n").parent
    launcher = write("browser", '#!/bin/sh\necho "$@" > "$0.part" && mv "$0.part" "$0.opened"\n')
    launcher.chmod(0o700)
    command, env = [sys.executable, "-m", "tablehit", "ui", drive], os.environ | {"BROWSER": str(launcher)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as ui:
        try:
            key = re.search(r"http://\S+#key=(\S+)", ui.stdout.readline())[1]
            wait_for(launcher.with_suffix(".opened").exists)
            opened = launcher.with_suffix(".opened").read_text().strip()
            redirect = Path(url2pathname(opened.removeprefix("file://")))
            assert key not in opened
            assert redirect.parent.stat().st_mode & 0o077 == 0
            with browser.new_page() as page:
                with page.expect_response("**/v1/status") as reply:
                    page.goto(opened, wait_until="commit")
                status = reply.value.json()
            assert (status["collection"], status["is_admin"]) == (True, True)
        finally:
            ui.terminate()
    assert not redirect.exists()
