"""Finding a two-bar melody by choosing among four, after Zhou, Koyama, Goto and Igarashi (2021)."""
