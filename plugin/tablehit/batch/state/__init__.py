"""What a run keeps on disk: its answers, its journal and its index."""
