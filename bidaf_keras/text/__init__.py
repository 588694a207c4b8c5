"""Text: files, tokens, vocabulary and word vectors. Imports no framework."""
