"""Finding the files to check, and the checks that every program shares."""
