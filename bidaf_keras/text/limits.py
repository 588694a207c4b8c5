"""How much the model reads at once. The reader and the served graph share these."""

MAX_QUESTION_TOKENS = 256
MAX_SERVED_CONTEXT_TOKENS = 1024
MAX_SERVED_TEXT_BYTES = 1 << 18
MAX_BATCH_CELLS = 1 << 20  # rows x tokens x tokens, which is what self-attention's memory grows with
