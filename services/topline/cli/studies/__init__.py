"""What the study commands do beside calling `topline.study`."""
