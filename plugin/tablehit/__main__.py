"""`python -m tablehit`."""

from tablehit.cli import main

main()
