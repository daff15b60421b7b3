"""Measuring models on held-out songs. It spans services, and so lives beside the command."""
