"""The knowledge file: what a team's terms mean, how its files are read, and the questions that it has confirmed."""
