"""Training and measuring the networks of `ingest.analysis`, on the three POP909 sets."""
