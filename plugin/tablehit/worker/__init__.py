"""What runs in the worker processes. The host never imports this package."""
