"""From logits to answers and their scores."""
