"""Results and templates as text, tables and notebook output."""
