"""The `topline` model: writes a song word by word, remembering all that it has sung.

As in Shin et al. 2017 a word is a note, but it is chosen in three steps: onset, pitch, length. An
LSTM carries the phrase. What returns from further back comes through *echoes*: places in the song
so far (two bars ago, the last chorus, the best match) that each suggest what comes next, and that
the network learns when to trust. Time is in sixteenths, and pitch is moved to C major or A minor.
"""
