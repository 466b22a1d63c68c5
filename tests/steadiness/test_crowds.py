"""Questions at once get their own answers, share reads, and do not wait for each other."""

import asyncio

from steadiness.processes import workers_of
from tablehit import Analyst, ChatContext, DataAnalysisPlugin, EventManager, EventType, File, SearchResult

TOTAL = "SELECT sum(amount) FROM orders"


def test_200_chats_in_one_session_about_files_of_one_name_get_their_own_hits(analyst, model, write, tmp_path):
    model.will_reply({"sql": TOTAL})
    events, chats = EventManager(), []
    DataAnalysisPlugin(events, analyst, files=tmp_path)
    for number in range(200):
        write(f"k{number}/orders.csv", f"amount\n{number}\n1\n")
        hit = SearchResult(id="c", content="", score=0.5, knowledge_id=f"k{number}", knowledge_filename="orders.csv")
        chats.append(ChatContext(session_id="", query="Total?", merge_result=[hit]))

    async def main():
        await asyncio.gather(*(events.trigger_async(EventType.DATA_ANALYSIS, chat) for chat in chats))

    asyncio.run(main())
    assert [n for n, chat in enumerate(chats) if f"| {n + 1} |" not in chat.merge_result[-1].content] == []


def test_twenty_questions_about_one_new_path_send_one_read_to_the_workers(analyst, orders, monkeypatch):
    from tablehit.pool.pool import Pool

    jobs, run = [], Pool.run
    monkeypatch.setattr(
        Pool, "run", lambda pool, job, *more, **named: jobs.append(job.type.name) or run(pool, job, *more, **named)
    )

    async def main():
        return await asyncio.gather(*(analyst.sql_async(TOTAL, orders) for _ in range(20)))

    assert [result.rows for result in asyncio.run(main())] == [[["10.25"]]] * 20
    assert jobs.count("read") == 1


def test_a_read_that_goes_on_and_on_holds_up_no_other_question(orders):
    """A suspended worker stands for one with a huge file."""

    async def main(analyst, worker):
        reading = asyncio.Event()
        loop = asyncio.get_running_loop()
        slow = analyst.with_options(progress=lambda _: loop.call_soon_threadsafe(reading.set))
        huge = asyncio.create_task(slow.sql_async(TOTAL, File("orders.csv", b"amount\n7\n")))
        await reading.wait()
        assert (await analyst.sql_async(TOTAL, orders)).rows == [["10.25"]]
        assert (await analyst.sql_async(TOTAL, File("orders.csv", b"amount\n8\n"))).rows == [["8"]]
        assert not huge.done()
        worker.resume()
        assert (await huge).rows == [["7"]]

    others = workers_of()
    with Analyst(persist=False) as analyst:
        analyst.sql(TOTAL, orders)
        (worker,) = workers_of() - others
        worker.suspend()
        asyncio.run(main(analyst, worker))


def test_a_crowd_waits_its_turn_when_there_may_be_only_one_worker():
    async def main(analyst):
        files = [File("orders.csv", b"amount\n%d\n" % number) for number in range(20)]
        return await asyncio.gather(*(analyst.sql_async(TOTAL, file) for file in files))

    others = workers_of()
    with Analyst(workers=1, persist=False) as analyst:
        assert [result.rows for result in asyncio.run(main(analyst))] == [[[str(number)]] for number in range(20)]
        assert len(workers_of() - others) == 1
