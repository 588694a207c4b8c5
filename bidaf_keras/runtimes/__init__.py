"""Logits from ONNX Runtime, Keras, a SavedModel or TF Serving."""
