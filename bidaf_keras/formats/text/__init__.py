"""Plain text, reStructuredText and Markdown. Their text is the file's own, and blocks point into it."""
