import asyncio
import threading
from typing import Literal

import pytest
from pydantic import BaseModel

from tablehit import Settings, TablehitError
from tablehit.planning.calls.deadline import Deadline
from tablehit.planning.calls.model_calls import side_by_side
from tablehit.planning.calls.purpose import Purpose


class Vote(BaseModel):
    """Not for the model's eyes."""

    side: Literal["for", "against"]
    weight: int | None = None


class Votes(BaseModel):
    votes: list[Vote]


VOTING = Purpose("votes", Votes)


def vote(analyst, count, relay=None):
    """Make `count` calls side by side, and return their replies and their `ModelCalls`."""

    async def main():
        calls = analyst._model_calls(relay)
        async with calls.deadline.enforced():
            asking = (calls.ask(VOTING, [{"role": "user", "content": str(n)}]) for n in range(count))
            return await side_by_side(asking), calls

    return analyst.run(main())


def test_a_nested_reply_has_a_strict_schema_with_no_references():
    one = {
        "type": "object",
        "properties": {
            "side": {"type": "string", "enum": ["for", "against"]},
            "weight": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        },
        "required": ["side", "weight"],
        "additionalProperties": False,
    }
    form = VOTING.request(Settings(), [])["response_format"]["json_schema"]
    assert (form["name"], form["schema"]["properties"]) == ("votes", {"votes": {"type": "array", "items": one}})


def test_calls_run_at_once_keep_their_order_and_are_all_counted(analyst, model):
    together = threading.Barrier(4, timeout=30)

    def reply(body):
        together.wait()
        return {"votes": [{"side": "for", "weight": int(body["messages"][0]["content"])}]}

    model.will_reply(reply)
    replies, calls = vote(analyst, 12)
    assert [each.votes[0].weight for each in replies] == list(range(12))
    assert (calls.made, calls.usage.model_calls, calls.usage.prompt_tokens) == ({"votes": 12}, 12, 1200)


def test_every_request_reaches_a_relay_that_raises(analyst):
    seen = []

    async def relay(request, _send):
        seen.append(request)
        raise LookupError

    with pytest.raises(LookupError):
        vote(analyst, 20, relay)
    assert len(seen) == 20


def test_overlapping_pauses_stop_the_clock_and_the_deadline_holds_afterwards():
    async def main():
        deadline = Deadline(0.05)
        async with deadline.enforced():
            with deadline.paused():
                with deadline.paused():
                    pass
                await asyncio.sleep(0.1)
            deadline.activity = "past the pause"
            await asyncio.Event().wait()

    with pytest.raises(TablehitError, match="past the pause"):
        asyncio.run(main())
