"""Melody models: their definition, training, sampling and scoring."""
