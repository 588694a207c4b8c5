"""What `model.fit` needs: batches, the loss and a step that is safe on replicas."""
