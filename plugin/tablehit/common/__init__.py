"""Standard-library helpers and the message types that both the host and its workers import."""
