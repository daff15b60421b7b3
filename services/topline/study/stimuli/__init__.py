"""From sources to clips that differ in nothing but their music."""
