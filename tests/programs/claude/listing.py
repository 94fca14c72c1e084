"""What `files` says of the things in Claude Code's files."""


def parts(world, kind, *more):
    files = world.run("files", kind, "--program", "claude", "--json", *more).json["files"]
    return {(file["layer"], part["name"]): part["active"] for file in files for part in file["parts"]}
