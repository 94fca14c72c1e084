"""Compare the catalogs with the installed release of a program, and bring them up to date."""
