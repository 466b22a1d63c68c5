"""What is said about an exception that nobody expected."""

import logging
import traceback

from tablehit.errors import TablehitError

_log = logging.getLogger("tablehit.server")


def report_unexpected(error: BaseException) -> TablehitError:
    """Log an exception's type and where it came from, and return the error to show for it.

    Its text and traceback may hold paths, cells or keys, so neither shows.
    """
    places = [f"{frame.f_globals.get('__name__')}:{line}" for frame, line in traceback.walk_tb(error.__traceback__)]
    _log.error("%s at %s", type(error).__name__, " < ".join(places[:-6:-1]))
    return TablehitError("internal", f"A fault in tablehit ({type(error).__name__}) stopped the request.")
