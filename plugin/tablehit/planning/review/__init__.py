"""A model looks at the sheets whose layout is in doubt, and what it says is checked and kept."""
