"""What the Analyst calls: gives an answer its id, its span and, with `audit_dir` set, its record."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from tablehit.audit.ids import new_id
from tablehit.collection.collection import FilesOrCollection
from tablehit.common.event_loop import in_thread
from tablehit.common.stages import Attributes, stage
from tablehit.planning.question import Question
from tablehit.results import AskResult
from tablehit.settings import Settings
from tablehit.storage.file_set import FileSet


async def observed(question: Question, file_set: FileSet, answer: Callable[[], Awaitable[AskResult]]) -> AskResult:
    """Return what `answer` gives, with an id. `file_set` is the one in which it opens the question's files."""
    began, settings = datetime.now(UTC), file_set.settings
    answer_id = new_id(began)

    async def with_id() -> AskResult:
        return (await answer()).model_copy(update={"id": answer_id})

    attributes: Attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": "tablehit",
        "gen_ai.agent.name": "tablehit",
        "gen_ai.request.model": settings.model,
        "tablehit.answer.id": answer_id,
    }
    with stage("ask", attributes, span_name="invoke_agent tablehit") as asking:
        if settings.audit_dir:
            from tablehit.audit.recording import recorded

            result = await recorded(answer_id, began, question, file_set, with_id)
        else:
            result = await with_id()
        asking.error = result.error.code if result.error else None
        asking.attributes |= {
            "gen_ai.usage.input_tokens": result.usage.prompt_tokens,
            "gen_ai.usage.output_tokens": result.usage.completion_tokens,
            "tablehit.answer.status": result.status,
            "tablehit.model_calls": result.usage.model_calls,
        }
    return result


async def forget_records(files: FilesOrCollection, settings: Settings) -> None:
    """Remove the records that may hold cells of these files, if records are kept."""
    if settings.audit_dir:
        from tablehit.audit.log import AuditLog
        from tablehit.audit.marks import marks_to_forget

        await in_thread(lambda: AuditLog.of(settings).forget(*marks_to_forget(files)))
