"""One reader for each format. A reader turns a file into items, and writes nothing."""
