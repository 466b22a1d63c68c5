"""Opens an address that holds a key in the user's browser."""

import html
import threading
import webbrowser
from pathlib import Path


def open_privately(address: str, private_folder: Path) -> None:
    """Open an address through a file that leads to it, since other users can read a browser's command line."""
    redirect = private_folder / "open.html"
    redirect.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">', encoding="utf-8")
    # On a thread, since a browser in the terminal would hold up the server.
    threading.Thread(target=webbrowser.open, args=[redirect.as_uri()], daemon=True).start()
