"""Inference for answers that share raters and songs. Plain functions over arrays."""
