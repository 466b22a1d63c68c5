import asyncio

from tablehit.batch import throttle


async def count_free_places(limiter):
    """Take every free place, and give them all back."""
    waiting = [asyncio.create_task(limiter.enter()) for _ in range(100)]
    await asyncio.sleep(0)  # each task runs until it has a place or must wait
    entered = [task for task in waiting if not task.cancel()]
    for _ in entered:
        limiter.leave()
    return len(entered)


def test_questions_that_meet_one_rate_limit_halve_the_concurrency_once_and_replies_win_it_back(monkeypatch):
    monkeypatch.setattr(throttle, "_FIRST_WAIT", 0)

    async def run():
        limiter = throttle.Throttle(16)

        async def back_off(ticket):
            await limiter.back_off(ticket, 1)
            limiter.leave()

        await asyncio.gather(*[back_off(await limiter.enter()) for _ in range(4)])
        halved = await count_free_places(limiter)
        for _ in range(200):
            limiter.note_reply()
        return halved, await count_free_places(limiter)

    assert asyncio.run(run()) == (8, 16)
