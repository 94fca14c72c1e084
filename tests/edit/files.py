"""The files that the tests of writing and of undo share."""

BEFORE = '# mine\nmodel = "a"\n'
HISTORY = "home/.local/state/cfgctl/history"
