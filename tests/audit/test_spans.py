"""Spans, as the OpenTelemetry SDK exports them."""

import asyncio
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from audit.conftest import TOTAL
from scripted import plan
from tablehit import Collection


@pytest.fixture
def spans(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)  # the real setter works once a process
    return exporter.get_finished_spans


@pytest.mark.parametrize("is_async", [False, True])
def test_each_stage_is_a_span_in_the_hosts_trace(analyst, model, pay, spans, is_async):
    model.will_reply(plan(TOTAL))
    drive = Collection(pay.parent)
    with trace.get_tracer("host").start_as_current_span("chat turn") as host:
        answer = asyncio.run(analyst.ask_async("Total?", drive)) if is_async else analyst.ask("Total?", drive)

    named = {span.name: span for span in spans()}
    asking, chat = named["invoke_agent tablehit"], named["chat scripted"]
    assert asking.parent.span_id == host.get_span_context().span_id
    for name in ("tablehit.search", "tablehit.describe", "chat scripted", "tablehit.query"):
        assert named[name].parent.span_id == asking.context.span_id
    assert asking.attributes["tablehit.answer.id"] == answer.id
    assert chat.kind == trace.SpanKind.CLIENT
    assert (
        dict(chat.attributes).items()
        >= {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.request.model": "scripted",
            "gen_ai.usage.input_tokens": 100,
            "gen_ai.usage.output_tokens": 20,
            "gen_ai.response.finish_reasons": ("stop",),
            "server.port": model.server_port,
        }.items()
    )


def test_no_span_holds_a_cell_a_question_or_a_name_even_of_a_failure(audited, model, write, spans):
    file = write("markedfile.csv", "markedcolumn,n\nMarkedcell,1\nother,2\n")
    model.will_reply(plan("SELECT markedcolumn::INT FROM markedfile"))
    answer = audited.ask("Markedquestion?", file, user={"id": "markeduser"})
    assert "Markedcell" in answer.error.message
    assert "marked" not in "".join(span.to_json() for span in spans()).lower()
    failed = {span.name: span.attributes["error.type"] for span in spans() if not span.status.is_ok}
    assert failed == {"tablehit.query": "sql_error", "invoke_agent tablehit": "sql_error"}
    assert "tablehit.read" in [span.name for span in spans()]


def test_opentelemetry_is_not_loaded_for_a_host_that_does_not_use_it(pay):
    code = "import sys, tablehit; tablehit.Analyst().ask('Total?', sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, pay], text=True).split()
    assert "tablehit.audit.answering" in loaded
    assert {"opentelemetry", "tablehit.audit.log"}.isdisjoint(loaded)
