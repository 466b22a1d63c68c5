"""What every request passes through: authorization, limits and metrics."""
