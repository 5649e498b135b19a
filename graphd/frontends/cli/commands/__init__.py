"""One module for each group of commands.

A module has `add_parsers(subparsers)`, and gives each parser a default `run(arguments) -> exit status`.
`graphd.frontends.cli.main.COMMANDS` lists them.
"""
