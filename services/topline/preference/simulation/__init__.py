"""The paper's simulated experiment, and the rivals that the optimiser is measured against."""
