"""`python -m tileglide_tools` is the `tileglide` command."""

from tileglide_tools.cli import main

main()
