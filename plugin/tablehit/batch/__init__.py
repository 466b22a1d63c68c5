"""Runs over many questions, and their scoring."""

from tablehit.batch.run import run_batch
from tablehit.batch.scoring.score import Score, evaluate
from tablehit.batch.state.answers import Answer, read_answers
from tablehit.batch.summary import Summary

__all__ = ["Answer", "Score", "Summary", "evaluate", "read_answers", "run_batch"]
