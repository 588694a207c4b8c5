"""How much of a file or folder is read. Input past a limit is refused; docs/documents.md lists them."""

from bidaf_keras.support.files import MEGABYTE

MAX_DOCUMENT_CHARACTERS = 50_000_000
MAX_DOCUMENT_BYTES = 100 * MEGABYTE
MAX_ILLUSTRATED_BYTES = 500 * MEGABYTE  # a PDF, office file, e-book or mailbox, which is mostly pictures
MAX_XML_BYTES = 40 * MEGABYTE  # an office file or e-book, unpacked and without its pictures
MAX_PAGES = 10_000
MAX_NESTING = 256
MAX_ELEMENTS = 2_000_000  # lines, cells, tags and marks, each of which takes far more memory than a character

MAX_FILES = 100_000
MAX_COLLECTION_CHARACTERS = 250_000_000

# For the process that converts one file.
MAX_CONVERSION_BYTES = 2048 * MEGABYTE
MAX_CONVERSION_SECONDS = 600
MAX_PAGE_SECONDS = 20
