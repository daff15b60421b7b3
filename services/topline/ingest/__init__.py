"""Turns files and public data sets into song documents."""
