"""`python -m service` is the `sepset` command."""

from service.cli import main

main()
