import json
import re
import subprocess
import sys
import time

import pytest

from scripted import completion, plan
from tablehit.batch import run_batch


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class Bench:
    """A folder in which question N is "Add N.", and its answer is N plus the 5 rows of orders.csv."""

    lines_of = staticmethod(lines_of)

    def __init__(self, folder, analyst, model):
        self.folder, self.analyst, self.model = folder, analyst, model
        self.questions, self.output = folder / "questions.jsonl", folder / "answers.jsonl"
        self.requests, self.responses = folder / "requests.jsonl", folder / "responses.jsonl"
        model.will_reply(self.adding)

    @staticmethod
    def number(body):
        return int(re.findall(r"Add (\d+)\.", body["messages"][1]["content"])[-1])

    def adding(self, body):
        return plan(f"SELECT count(*) + {self.number(body)} AS n FROM orders")

    def adding_after_a_repair(self, body):
        return self.adding(body) if len(body["messages"]) > 2 else plan("SELECT nothing FROM orders")

    @staticmethod
    def line(number, **fields):
        return {"id": f"q{number}", "question": f"Add {number}.", "files": ["orders.csv"], **fields}

    def ask(self, *lines):
        """Each is a question's number, its fields, or the text of its line."""
        lines = [self.line(line) if isinstance(line, int) else line for line in lines]
        self.questions.write_text("".join(f"{x if isinstance(x, str) else json.dumps(x)}\n" for x in lines))

    def run(self, settings=None, using=run_batch, **options):
        """With no plan cache, which would hide a call that the run should have spared."""
        analyst = self.analyst.with_options(**{"plan_cache": False, "model_retries": 0, **(settings or {})})
        return using(analyst, self.questions, self.output, **options)

    def answers(self):
        """By id: the first cell, the error's code, or the status."""
        lines = lines_of(self.output)
        assert len({line["id"] for line in lines}) == len(lines)
        return {
            line["id"]: line["result"]["rows"][0][0] if line["result"] else (line["error"] or {}).get("code")
            for line in lines
        }

    @staticmethod
    def right(*numbers):
        return {f"q{number}": str(number + 5) for number in numbers}

    def asked(self):
        return sorted(map(self.number, self.model.requests))

    def respond(self, reply=None, keep=slice(None, None, -1), path=None):
        """Plays a provider's batch service, which keeps no order."""
        lines = []
        for request in lines_of(self.requests)[keep]:
            body = completion(json.dumps((reply or self.adding)(request["body"]))) | {"model": "served"}
            response = {"status_code": 200, "body": body}
            lines.append(json.dumps({"custom_id": request["custom_id"], "response": response, "error": None}) + "\n")
        (path or self.responses).write_text("".join(lines))
        return path or self.responses

    def start(self, name, *arguments):
        flags = ["--model", "scripted", "--base-url", self.model.url, "--set", "plan_cache=false"]
        command = [sys.executable, "-m", "tablehit", name, *map(str, arguments), *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, encoding="utf-8", **pipes)

    def command(self, *arguments, status=0):
        with self.start(*arguments) as process:
            printed = process.communicate()
        assert (process.returncode, "Traceback" in printed[1]) == (status, False), printed[1]
        return printed

    @staticmethod
    def until(condition):
        for _ in range(6000):
            if condition():
                return
            time.sleep(0.02)
        pytest.fail("It never happened.")


@pytest.fixture
def bench(tmp_path, analyst, model, orders):
    return Bench(tmp_path, analyst, model)
