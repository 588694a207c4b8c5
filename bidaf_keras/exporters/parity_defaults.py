"""The parity gate's defaults, apart from it so that the command line can show them without loading TensorFlow."""

TOLERANCE = 1e-4
MIN_INT8_AGREEMENT = 0.9
QUESTION_LIMIT = 1000
