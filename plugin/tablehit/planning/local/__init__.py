"""The embedded model: the process that serves it, how it is asked, and when it is believed."""
