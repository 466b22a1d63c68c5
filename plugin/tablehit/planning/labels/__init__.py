"""Has the model label the texts that a query passes to `ai_filter` and `ai_classify`."""

from tablehit.planning.labels.rounds import label_texts

__all__ = ["label_texts"]
