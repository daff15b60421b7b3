"""The further experiments of Shin et al. 2017, one module each, found by its file name.

A module defines `run(setting) -> Outcome`; see `lab.frame`. `lab` holds what they share.
"""
