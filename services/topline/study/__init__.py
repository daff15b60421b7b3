"""Listening studies: design, stimuli, participants, statistics and the report."""
