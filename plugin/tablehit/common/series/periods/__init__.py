"""The period of each file: read from its name, checked against its dates, and searched for gaps."""
