"""One module for each group of the commands that do not follow from a method's declaration.

A module has `add_parsers(subparsers)`, and gives each parser a default `run(arguments) -> exit status`.
`graphd.frontends.cli.main.COMMANDS` lists them.
"""
