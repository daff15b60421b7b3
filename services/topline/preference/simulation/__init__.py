"""The simulated experiment of Zhou et al. 2021."""
