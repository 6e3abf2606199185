"""Tokens, word vectors, SOWMD, keywords and coherence."""
