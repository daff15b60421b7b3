"""Each module here is the command of its name, and defines `command`.

`topline --help` imports them all, so each imports what is slow to load inside its function.
"""
