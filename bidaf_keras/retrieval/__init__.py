"""Finds the passages that may answer a question. The way in is `Retriever.search`."""
