"""Each module here is found by the app, and defines `router`.

A module may also define BODY_LIMITS, which maps a path prefix to the bytes that a body may have.
"""
