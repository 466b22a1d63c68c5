"""The one way to call the model, whatever for: calls are limited, timed, counted and relayed here."""
