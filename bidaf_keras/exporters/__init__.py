"""Exports to ONNX and SavedModel, and the check that they agree with Keras."""
