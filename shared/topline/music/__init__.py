"""Songs, keys, chords and forms as plain values and functions: no files, SQL or torch."""
