"""Training runs: recipes, checkpoints, devices and the teacher."""
