"""From text to the model's inputs: tokens, words and their vectors."""
