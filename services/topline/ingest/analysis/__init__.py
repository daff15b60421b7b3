"""Finding what a file does not say: melody, key, chords and sections."""
