"""The instructor's subcommands, one to a module. Each loads its code lazily, so that `--help` is quick."""
