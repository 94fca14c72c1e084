"""Reading and editing file formats, with no knowledge of any program."""
