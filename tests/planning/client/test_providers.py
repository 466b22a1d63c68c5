"""The real `openai` client against servers that behave as real providers do."""

import asyncio
import json
import socket

import openai
import pytest

from scripted import Http, completion, error, plan
from tablehit import Analyst, TablehitError

TOTAL = "SELECT sum(amount) FROM orders"
GOOD = json.dumps(plan(TOTAL))


def formats(model):
    return [request.get("response_format", {}).get("type") for request in model.requests]


@pytest.mark.parametrize(
    "content",
    [
        f'<think>Perhaps {{"sql": "SELECT count(*) FROM orders"}}?</think>\n{GOOD}',
        f"a draft: ```sql\nSELECT count(*) FROM orders```</think>{GOOD}",
        f"Here you are {{as asked}}:\n```json\n{GOOD}\n```\nAnything else?",
        f"```sql\n{TOTAL}\n```",
        TOTAL,
        json.dumps({"sql": f"```sql\n{TOTAL}\n```", "assumptions": None, "cannot_answer": "N/A", "extra": 1}),
        json.dumps(plan(TOTAL, cannot_answer="No.")),
        '{"sql": "SELECT sum(amount)\nFROM orders"}',
        json.dumps(plan(f"{TOTAL} WHERE status <> '</think>'")),
    ],
)
def test_the_final_query_is_found_in_a_loose_reply(analyst, model, orders, content):
    model.will_reply(content)
    answer = analyst.ask("Total?", [orders])
    assert (answer.result.rows, answer.usage.model_calls, answer.assumptions) == ([["10.25"]], 1, [])


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{GOOD}",
        "   ",
        '{"sql": 3}',
        "[" * 5000,
        Http(200, completion(None, refusal="I cannot help.")),
        Http(200, completion(None)),
        Http(200, {"choices": []}),
        Http(200, "<html>Welcome</html>"),
    ],
)
def test_nonsense_is_a_failure_and_never_an_answer(analyst, model, orders, reply):
    model.will_reply(reply)
    assert analyst.ask("Total?", [orders]).error.code == "model_reply"


@pytest.mark.parametrize(
    ("accepted", "tried"),
    [("json_object", ["json_schema", "json_object"]), (None, ["json_schema", "json_object", None])],
)
def test_the_format_steps_down_and_what_worked_is_remembered(analyst, model, orders, accepted, tried):
    model.will_reply(lambda _: GOOD if formats(model)[-1] == accepted else error(400, "This type is unavailable now"))
    assert [analyst.ask(question, [orders]).status for question in ("Total?", "Sum?")] == ["answered"] * 2
    assert formats(model) == [*tried, accepted]
    assert model.requests[-1]["temperature"] == 0.1


def test_a_rejected_temperature_is_dropped_and_the_schema_is_kept(analyst, model, orders):
    model.will_reply(lambda body: error(400, "Unsupported value: 'temperature'") if "temperature" in body else GOOD)
    assert [analyst.ask(question, [orders]).status for question in ("Total?", "Sum?")] == ["answered"] * 2
    assert formats(model) == ["json_schema"] * 3


def test_a_model_with_no_system_role_gets_the_instructions_from_the_user(analyst, model, orders):
    model.will_reply(error(400, "System role not supported"), GOOD)
    assert analyst.ask("Total?", [orders]).status == "answered"
    assert [message["role"] for message in model.requests[1]["messages"]] == ["user"]


def test_one_bad_request_does_not_weaken_later_ones(analyst, model, orders):
    model.will_reply(error(400, "Bad."))
    assert analyst.ask("Total?", [orders]).error.code == "model_reply"
    model.will_reply(GOOD)
    analyst.ask("Total?", [orders])
    assert formats(model)[-1] == "json_schema"


@pytest.mark.parametrize(
    ("reply", "code", "calls"),
    [
        (error(401, "Incorrect API key provided: hunter2"), "model_rejected", 1),
        (error(404, "No such model"), "model_rejected", 1),
        (error(400, "Model Not Exist"), "model_rejected", 1),
        (Http(429, {"error": {"message": "Top up.", "code": "insufficient_quota"}}), "model_rejected", 1),
        (error(400, "This model's maximum context length is 4096 tokens"), "limit_exceeded", 1),
        (error(429, "Slow down", retry_after_ms=1), "model_rate_limited", 3),
        (error(429, "Slow down", retry_after=3600), "model_rate_limited", 1),
        (error(503, "Overloaded", retry_after_ms=1), "model_unavailable", 3),
    ],
)
def test_provider_errors_have_a_code_and_bounded_retries(analyst, model, orders, reply, code, calls):
    model.will_reply(reply)
    answer = analyst.with_options(api_key="hunter2").ask("Total?", [orders])
    assert (answer.error.code, len(model.requests), "hunter2" in answer.error.message) == (code, calls, False)


def test_a_passing_fault_is_retried(analyst, model, orders):
    model.will_reply(error(429, "Slow down", retry_after_ms=5), error(500, "Oops", retry_after_ms=5), GOOD)
    assert analyst.ask("Total?", [orders]).result.rows == [["10.25"]]


def test_a_server_that_is_down_is_a_clear_failure(analyst, orders):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = analyst.with_options(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1", model_retries=0)
        failure = down.ask("Total?", [orders]).error
    assert (failure.code, "127.0.0.1" in failure.message) == ("model_unavailable", False)


def test_the_openai_variables_serve_only_as_a_pair(warm_analyst, analyst, model, orders, monkeypatch):
    for name, value in {"API_KEY": "secret", "ORG_ID": "secret", "CUSTOM_HEADERS": "X-Auth: secret"}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    analyst.ask("Total?", [orders])
    assert "secret" not in str(model.headers)
    warm_analyst.with_options(model="paired", plan_cache=False).ask("Total?", [orders])
    assert model.headers[-1]["authorization"] == "Bearer secret"


def test_a_key_does_not_follow_a_tenant_to_another_server(analyst, model, orders):
    owner = analyst.with_options(api_key="owner", extra_body={"seed": 7}, plan_cache=False)
    owner.ask("Total?", [orders])
    owner.with_options(base_url=f"{model.url}/elsewhere").ask("Total?", [orders])
    assert ["owner" in headers["authorization"] for headers in model.headers] == [True, False]
    assert model.requests[0]["seed"] == 7


def test_a_ready_client_is_used_as_it_is(analyst, model, orders):
    model.will_reply(GOOD)
    azure = openai.AzureOpenAI(azure_endpoint=model.url, api_key="mine", api_version="2024-10-21")
    assert analyst.with_options(client=azure).ask("Total?", [orders]).status == "answered"
    assert ("/deployments/scripted/" in model.headers[0]["path"], model.headers[0]["api-key"]) == (True, "mine")

    async def main():
        async with (
            openai.AsyncOpenAI(base_url=model.url, api_key="async") as client,
            Analyst(client=client, model="scripted", plan_cache=False) as own,
        ):
            await client.chat.completions.create(model="scripted", messages=[])
            return await own.ask_async("Total?", [orders])

    assert (asyncio.run(main()).status, model.headers[-1]["authorization"]) == ("answered", "Bearer async")


@pytest.mark.parametrize(
    "reply",
    [
        error(502, "dial tcp 10.2.3.4:8000: refused"),
        error(502, "No route to https://models.corp.example/v1?token=abc, nor to gpu-7.corp.example:8443"),
        error(404, "127.0.0.1 has no such page"),
        Http(200, "<html>Welcome</html>"),
    ],
)
def test_a_failure_names_no_server(analyst, model, orders, reply):
    model.will_reply(reply)
    message = analyst.with_options(model_retries=0).ask("Total?", [orders]).error.message
    assert not [part for part in ("127.0", str(model.server_port), "10.2", "corp", "abc") if part in message]


def limits(model):
    return [request.get("max_tokens", -request.get("max_completion_tokens", 0)) for request in model.requests]


def ask_twice(analyst, orders):
    return [analyst.ask(question, [orders]).status for question in ("Total?", "Sum?")]


@pytest.mark.parametrize(
    ("status", "complaint", "most", "sent"),
    [
        (400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", 0, [8192, -8192, -8192]),
        (400, "Range of max_tokens should be [1, 4096]", 4096, [8192, 4096, 4096]),
        (400, "'max_tokens' is too large: 8192. This model's maximum context length is 8192", 0, [8192, 0, 8192, 0]),
        (402, "More credits, or fewer max_tokens. You can only afford 3000.", 3000, [8192, 2700, 8192, 2700]),
    ],
)
def test_the_reply_is_bounded_in_a_way_that_the_server_takes(analyst, model, orders, status, complaint, most, sent):
    model.will_reply(lambda body: error(status, complaint) if body.get("max_tokens", 0) > most else GOOD)
    assert (ask_twice(analyst, orders), limits(model)) == (["answered"] * 2, sent)
    assert set(formats(model)) == {"json_schema"}


def test_an_empty_balance_is_not_tried_again(analyst, model, orders):
    model.will_reply(error(402, "More credits, or fewer max_tokens. You can only afford 12."))
    assert (analyst.ask("Total?", [orders]).error.code, len(model.requests)) == ("model_rejected", 1)


def test_the_hosts_own_bound_is_the_only_one(analyst, model, orders):
    analyst.with_options(extra_body={"max_completion_tokens": 77}).ask("Total?", [orders])
    assert limits(model) == [-77]


def with_error(**fields):
    whole = completion(GOOD, "error")
    whole["choices"][0] |= fields
    return Http(200, whole)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Http(200, {"error": {"code": 429, "message": "Rate-limited upstream"}}), "model_rate_limited"),
        (Http(200, {"error": {"code": 403, "message": "Flagged"}}), "model_rejected"),
        (with_error(error={"code": 502, "message": "Provider disconnected"}), "model_unavailable"),
        (with_error(), "model_unavailable"),
        (
            Http(429, {"error": {"code": "insufficient_quota", "message": "See error-code#token-limit"}}),
            "model_rate_limited",
        ),
        (
            Http(429, {"error": {"code": "insufficient_quota", "message": "Free allocated quota exceeded."}}),
            "model_rejected",
        ),
    ],
)
def test_an_error_is_known_by_its_body_as_well_as_its_status(analyst, model, orders, reply, code):
    model.will_reply(reply)
    assert analyst.with_options(model_retries=0).ask("Total?", [orders]).error.code == code


def test_thinking_is_switched_off_once_the_server_asks_for_that(analyst, model, orders):
    refusal = error(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    model.will_reply(lambda body: GOOD if body.get("enable_thinking") is False else refusal)
    assert (ask_twice(analyst, orders), formats(model)) == (["answered"] * 2, ["json_schema"] * 3)


@pytest.mark.parametrize(("reasoning", "status"), [(GOOD, "answered"), (f"Perhaps {GOOD}? No.", "failed")])
def test_a_reply_among_the_reasoning_is_taken_but_a_draft_is_not(analyst, model, orders, reasoning, status):
    model.will_reply(Http(200, completion("", reasoning_content=reasoning)))
    assert analyst.ask("Total?", [orders]).status == status


def test_a_delay_in_the_body_is_obeyed(analyst, model, orders):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "3600s"}]
    model.will_reply(Http(429, [{"error": {"code": 429, "message": "Quota exceeded", "details": details}}]))
    failure = analyst.ask("Total?", [orders]).error
    assert (failure.code, "429: Quota exceeded." in failure.message) == ("model_rate_limited", True)
    assert len(model.requests) == 1  # the wait would pass the deadline


@pytest.mark.parametrize("route", ["", "/", "/chat/completions"])
def test_a_query_in_the_base_url_stays_behind_the_path(analyst, model, orders, route):
    url = f"{model.url}/deployments/d{route}?api-version=2024-10-21"
    analyst.with_options(base_url=url, api_key="mine").ask("Total?", [orders])
    assert model.headers[0]["path"] == "/v1/deployments/d/chat/completions?api-version=2024-10-21"
    assert model.headers[0]["api-key"] == "mine"


@pytest.mark.parametrize("complaint", ["Something went wrong.", "Failed to generate JSON. Adjust your prompt."])
def test_one_unrelated_rejection_does_not_end_the_schema(analyst, model, orders, complaint):
    model.will_reply(error(400, complaint), GOOD)
    assert (ask_twice(analyst, orders), formats(model)) == (
        ["answered"] * 2,
        ["json_schema", "json_object", "json_schema"],
    )


def test_a_server_that_always_rejects_the_schema_without_a_reason_is_believed_in_the_end(analyst, model, orders):
    model.will_reply(lambda _: error(400, "Bad.") if formats(model)[-1] == "json_schema" else GOOD)
    for number in range(5):
        analyst.ask(f"Total {number}?", [orders])
    assert (formats(model).count("json_schema"), formats(model).count("json_object")) == (3, 5)


def test_a_client_of_the_wrong_kind_is_named(analyst):
    for make in (Analyst, analyst.with_options):
        with pytest.raises(TablehitError, match=r"openai\.OpenAI.*not dict"):
            make(client={"api_key": "x"})
