"""What a model needs to know about the tables, and checks of its filters against their values."""
