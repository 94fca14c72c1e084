"""Reading and editing JSON."""
