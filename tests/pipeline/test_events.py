import asyncio

import pytest

from tablehit import ChatContext, EventManager, EventType


class Step:
    def __init__(self, name, trail, go_on=True):
        self.name, self.trail, self.go_on = name, trail, go_on

    def activation_events(self):
        return [EventType.DATA_ANALYSIS]

    def on_event(self, event, chat, next):
        self.trail.append(f"{self.name} in")
        outcome = next() if self.go_on else self.name
        self.trail.append(f"{self.name} out")
        return outcome


class AsyncStep(Step):
    async def on_event(self, event, chat, next):
        self.trail.append(f"{self.name} in")
        outcome = await next()
        self.trail.append(f"{self.name} out")
        return outcome


@pytest.fixture(params=["sync", "async"])
def trigger(request):
    def trigger(*plugins, event=EventType.DATA_ANALYSIS):
        events, chat = EventManager(), ChatContext(query="?")
        for plugin in plugins:
            events.register(plugin)
        return (
            events.trigger(event, chat) if request.param == "sync" else asyncio.run(events.trigger_async(event, chat))
        )

    return trigger


def test_sync_and_async_plugins_nest_in_order_until_one_stops(trigger):
    trail = []
    assert trigger(Step("a", trail), AsyncStep("b", trail), Step("c", trail, go_on=False), Step("d", trail)) == "c"
    assert trail == ["a in", "b in", "c in", "c out", "b out", "a out"]


def test_a_plugin_hears_only_its_own_events(trigger):
    trail = []
    assert (trigger(Step("a", trail), event="rerank"), trail) == (None, [])


def test_another_plugins_error_reaches_the_caller(trigger):
    with pytest.raises(AttributeError):
        trigger(Step("a", []), Step("broken", None))
