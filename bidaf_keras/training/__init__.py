"""Training: batches, loss, recipes, distribution and checkpoints."""
