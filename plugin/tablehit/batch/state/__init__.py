"""What a run keeps on disk: its answers, its journal, and where each question stands."""
