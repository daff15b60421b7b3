"""The `topline` command. It may wire any services together."""
