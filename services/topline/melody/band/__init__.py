"""The band of the `learned` style: a word model for bass, keys and counter-melody.

A word is a note's onset, pitch and length, in sixteenths. An onset may repeat the last, which makes
a chord. Each track is written given the melody, the chords and the tracks before it, in passages of
up to eight bars that do not depend on each other.
"""
