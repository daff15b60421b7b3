"""What the experiments share: their frame, their statistics and their figures."""
