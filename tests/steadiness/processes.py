"""Watching the workers that a test has started."""

import time
from contextlib import suppress

import psutil

RUNAWAY = "SELECT levenshtein(repeat(region, 200000), repeat(status, 200000)) FROM orders"


def workers_of(host=None):
    found = set()
    for child in psutil.Process(host).children():
        with suppress(psutil.Error):
            if "tablehit.worker" in child.cmdline():
                found.add(child)
    return found


def until(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def is_working(process):
    start = process.cpu_times().user
    return until(lambda: process.cpu_times().user > start + 0.1)
