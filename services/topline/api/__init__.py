"""The HTTP API and the pages. It stores requests and reads results; workers do the rest."""
