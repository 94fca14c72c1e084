"""validate's reports for CI."""


def test_text_from_a_file_cannot_forge_an_annotation(world):
    world.write({"repo/a,b\n::error::/.claude/settings.json": {"x\n::error::forged%0A ##[error]": 1}})
    lines = world.run("validate", ".", "--format", "github").out.splitlines()
    assert len(lines) == 2
    assert lines[0].startswith("::warning file=a%2Cb\\n%3A%3Aerror%3A%3A/.claude/settings.json,line=2,col=3,")
    assert "%0A" not in lines[0]
    assert "##[" not in lines[0]


def test_sarif_has_the_same_findings(world):
    world.write({"repo/a b/.claude/settings.json": {"model": 5}})
    (run,) = world.run("validate", ".", "--format", "sarif").json["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("wrong-type", "error")
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/.claude/settings.json"},
        "region": {"startLine": 2, "startColumn": 3},
    }


def test_sarif_is_fit_for_code_scanning(world):
    world.write({"repo/.mcp.json": {}, "repo/.claude/settings.json": {}})
    (run,) = world.run("validate", "--format", "sarif", "--program", "claude", "--args=--model").json["runs"]
    assert [bool(result["locations"]) for result in run["results"]] == [True, True]
    assert '{{"mcpServers": {{…}}}}' in run["results"][-1]["message"]["text"]
    assert all(rule["help"]["text"] and rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])
