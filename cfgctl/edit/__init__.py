"""Planning changes to files, writing them, and taking them back."""
