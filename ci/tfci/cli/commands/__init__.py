"""One module a subcommand, each with `add_arguments(parser)` and `run(args, context) -> int`."""
