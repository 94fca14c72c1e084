"""The codes of validate's findings."""


def codes(findings):
    return sorted(finding["code"] for finding in findings)


def codes_of(world, *argv):
    return [finding["code"] for finding in world.findings(*argv)]
