"""The GAN of Shin et al. 2017, section 4.3, built as Radford et al. 2016 suggest. Each two bars are
an image, with sixteenths across and a channel for each pitch, drawn from noise and the two-hot
condition of `word_lstm`. It has no likelihood, so it cannot score a song.
"""
