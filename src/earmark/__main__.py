"""`python -m earmark`."""

from earmark.cli.app import main

main()
