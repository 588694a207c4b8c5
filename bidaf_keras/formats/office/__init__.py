"""The files of Microsoft Office and OpenDocument. Each is converted in a process of its own."""
