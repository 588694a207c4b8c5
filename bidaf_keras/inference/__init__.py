"""From question and text to answer. Only the runtime in use is imported."""
