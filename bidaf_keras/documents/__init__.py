"""From a file to ranked passages."""
