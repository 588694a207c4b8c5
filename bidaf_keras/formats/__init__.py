"""One reader for each format. Each gives a text and its layout, and imports its library only when it is used."""
