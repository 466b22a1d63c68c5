"""Downloads, converts and serves the embedded model's weights."""
