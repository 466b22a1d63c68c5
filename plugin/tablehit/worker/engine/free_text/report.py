"""Says in a result that a model judged its rows, and shows a few texts for each label."""

from collections.abc import Sequence

from tablehit.common.notes import Note
from tablehit.common.protocol.evidence import JudgedData
from tablehit.common.protocol.query import LabelledTexts, SqlResultData
from tablehit.common.text import counted, one_line
from tablehit.worker.engine.query import add_notes

EXAMPLES = 3
LONGEST_EXAMPLE = 120
NO_LABEL = "none of these"


def with_judging(result: SqlResultData, supplied: Sequence[LabelledTexts]) -> SqlResultData:
    """Return a result with a note and evidence for each thing that the model was asked."""
    judged = [_judged(labelled) for labelled in supplied if labelled["found"]]
    result = result | {"evidence": result["evidence"] | {"judged": judged}}
    return add_notes(result, [_note(each) for each in judged])


def _judged(labelled: LabelledTexts) -> JudgedData:
    texts: dict[str, list[str]] = {label: [] for label in labelled["labels"]}
    for text, label in sorted(labelled["found"].items()):
        texts.setdefault(label or NO_LABEL, []).append(text)
    return {
        "instruction": labelled["instruction"] or f"Which fits best: {', '.join(labelled['labels'])}?",
        "column": labelled["column"],
        "texts": len(labelled["found"]),
        "examples": {label: _examples(each) for label, each in texts.items() if each},
    }


def _examples(texts: list[str]) -> list[str]:
    """Return a few texts from across a sorted list, since neighbours are alike."""
    picked = (texts[at * len(texts) // EXAMPLES] for at in range(EXAMPLES))
    lines = (one_line(text.strip()) for text in dict.fromkeys(picked))
    return [line if len(line) <= LONGEST_EXAMPLE else f"{line[:LONGEST_EXAMPLE]}…" for line in lines]


def _note(judged: JudgedData) -> Note:
    column = judged["column"]
    texts = counted(judged["texts"], "distinct text") + (f" of {column}" if column else "")
    text = f'A model judged {texts} by "{judged["instruction"]}", and may have misjudged some.'
    examples = tuple(f"{label}: {text}" for label, each in judged["examples"].items() for text in each[:2])
    return Note(
        text, (column,) if column else (), examples, code="judged", severity="detail"
    )  # a hit has it from the evidence
