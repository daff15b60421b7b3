"""The `word-lstm` model of Shin et al. 2017, "Melody generation for pop music via word
representation of musical properties". Each two bars are a sentence, written from their chord pair
and part alone. A word is (position, pitch, length), in sixteenths and in C major or A minor.
"""
