"""Form and chords: hidden Markov models fitted once, and shipped as arrays."""
