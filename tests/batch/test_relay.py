import asyncio

from tablehit.batch.relay import RecordingRelay


def test_a_request_that_is_sent_again_gets_a_new_reply_and_another_try_finds_both():
    replies, relay = iter(["first", "second"]), RecordingRelay({}, 2, lambda _: None)

    async def send(_body):
        return {"text": next(replies)}

    async def try_question():
        relay.start_over()
        return [(await relay({"messages": []}, send))["text"] for _ in range(2)]

    assert asyncio.run(try_question()) == asyncio.run(try_question()) == ["first", "second"]
