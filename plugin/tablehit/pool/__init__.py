"""The host's worker processes: starting them, giving them jobs, and killing them."""
