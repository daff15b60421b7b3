"""Tracks written apart, as in section 4.3 of Shin et al. 2017, for the `tracks` experiment."""
