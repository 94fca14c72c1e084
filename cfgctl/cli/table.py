"""Every command and option, once. The parsers, --help, completions and man pages all come from here."""

from __future__ import annotations

from types import SimpleNamespace

LAYERS = ("user", "project", "local", "profile", "system", "managed", "requirements")


class Given(SimpleNamespace):
    """The parsed command line: `command`, and one attribute for each parameter."""


class Parameter:
    """An option if it has flags, else an argument. An option with no `value` is a switch."""

    def __init__(
        self,
        name: str,
        flags: str,
        help: str,
        value: str | None = None,
        *,
        choices: tuple[str, ...] = (),
        many: bool = False,
        required: bool = False,
    ) -> None:
        self.name = name
        self.flags = flags.split()
        self.help = help
        self.value = value
        self.choices = choices
        self.many = many
        self.required = required


class Command:
    def __init__(self, summary: str, details: str, examples: tuple[str, ...], *parameters: Parameter) -> None:
        self.summary = summary
        self.details = details
        self.examples = examples
        self.arguments = [parameter for parameter in parameters if not parameter.flags]
        self.options = [parameter for parameter in (*parameters, *_COMMON) if parameter.flags]


_COMMON = (
    Parameter(
        "program", "--program", "Which program; otherwise CFGCTL_PROGRAM, the key or the files decide.", "PROGRAM"
    ),
    Parameter("directory", "-C", "Answer for a program started in DIR.", "DIR"),
    Parameter("args", "--args", "The program's own launch flags, split as a shell would.", "FLAGS"),
    Parameter("profile", "--profile", "Short for --args '--profile NAME'. A write goes to that profile.", "PROFILE"),
    Parameter("json", "--json", "Print one JSON document, for failures too."),
    Parameter("show_secrets", "--show-secrets", "Do not mask secrets."),
)
_KEY = Parameter("key", "", "A key in TOML's dotted syntax.", "KEY")
_PATHS = Parameter("paths", "", "Only these files, or those under these folders.", "PATH", many=True)
_LAYER_OF_PATHS = Parameter("layer", "--layer", "The layer of files that lie elsewhere.", "LAYER", choices=LAYERS)
_DRY_RUN = Parameter("dry_run", "--dry-run", "Show the diff and write nothing.")
_WRITING = (
    Parameter("key", "", _KEY.help, "KEY", required=True),
    Parameter("layer", "--layer", "The layer to write; user if not given.", "LAYER", choices=LAYERS),
    Parameter("file", "--file", "The file to write, instead of a layer's own.", "PATH"),
    _DRY_RUN,
    Parameter("force", "--force", "Allow an unknown key or a scalar in a table's place, and skip the checks."),
)

COMMANDS = {
    "explain": Command(
        "Show a value, the layer that set it, and why the others lost.",
        "Without a key, shows the layers and every value that is set. With --command or --call, shows which rule "
        "decides. Nothing is ever run.",
        (
            "cfgctl explain approval_policy",
            "cfgctl explain --args '--profile ci -a never'",
            "cfgctl explain --program claude --command 'git push origin main'",
        ),
        _KEY,
        Parameter("shell_command", "--command", "Would the agent be allowed to run this?", "SCRIPT"),
        Parameter("call", "--call", "The same for another tool, such as 'Read(.env)' or 'WebFetch(URL)'.", "CALL"),
    ),
    "get": Command(
        "Print the bare value that the program obeys.",
        "Without a key, prints the whole configuration. Fails rather than guess if the program would not start.",
        ("cfgctl get sandbox_mode", "cfgctl get permissions.deny --layer project"),
        _KEY,
        Parameter(
            "layer",
            "--layer",
            "Read one layer, as it is written.",
            "LAYER",
            choices=(*LAYERS, "default", "env", "cli", "codex"),
        ),
    ),
    "files": Command(
        "List the files that the program loads here, and those that it passes over.",
        "Files are in load order, each with the reason if it has no effect.",
        ("cfgctl files", "cfgctl files hooks --program codex"),
        Parameter(
            "kind",
            "",
            "Only this kind.",
            "KIND",
            choices=("config", "instructions", "skills", "rules", "hooks", "agents", "mcp"),
        ),
    ),
    "validate": Command(
        "Find what the programs refuse, drop or ignore.",
        "Without paths, checks everything that applies here. With paths, checks only those files, as if trusted, "
        "with the same result on any machine.",
        ("cfgctl validate", "cfgctl validate . --strict --format github"),
        _PATHS,
        _LAYER_OF_PATHS,
        Parameter(
            "format", "--format", "How to print the findings.", "FORMAT", choices=("text", "json", "github", "sarif")
        ),
        Parameter("strict", "--strict", "Fail on warnings too."),
        Parameter("ignore", "--ignore", "Waive a code, or CODE:KEY for one key. Can be repeated.", "CODE", many=True),
    ),
    "set": Command(
        "Set a key, changing no other byte of the file.",
        "The value is read as the key's type and checked first. Put -- before a value that starts with a dash.",
        (
            "cfgctl set sandbox_mode workspace-write",
            "cfgctl set permissions.deny --add 'Read(.env)' --layer project",
            """cfgctl set mcp_servers.docs '{command = "docs-server"}'""",
        ),
        *_WRITING,
        Parameter("value", "", "The new value, or the item to add or remove.", "VALUE", required=True),
        Parameter("add", "--add", "Add one item to a list."),
        Parameter("remove", "--remove", "Remove one item from a list."),
        Parameter("from_json", "--from-json", "Read VALUE as JSON."),
    ),
    "unset": Command(
        "Remove a key from one file.",
        "Comments stay. A table goes with its last key.",
        ("cfgctl unset model_reasoning_effort",),
        *_WRITING,
    ),
    "migrate": Command(
        "Bring old or broken configuration up to date.",
        "Writes nothing unless asked. No migration loosens approvals, the sandbox or a permission rule.",
        ("cfgctl migrate", "cfgctl migrate --write --unsafe"),
        _PATHS,
        _LAYER_OF_PATHS,
        Parameter("write", "--write", "Apply the migrations that keep behaviour."),
        Parameter("unsafe", "--unsafe", "Add those that change behaviour."),
        Parameter("check", "--check", "Exit 1 if --write would change anything."),
    ),
    "init": Command(
        "Set up a safe first configuration.",
        "Asks a few questions, shows the result and writes it. An existing file keeps all that it has.",
        ("cfgctl init", "cfgctl init --yes --program claude --layer project --preset cautious"),
        Parameter("yes", "--yes -y", "Ask nothing."),
        Parameter(
            "preset",
            "--preset",
            "How much freedom the agent gets; balanced if not given.",
            "PRESET",
            choices=("cautious", "balanced", "ci"),
        ),
        Parameter(
            "layer",
            "--layer",
            "Personal (user, local) or shared (project).",
            "LAYER",
            choices=("user", "project", "local", "profile"),
        ),
        Parameter("trust", "--trust", "Also mark the project as trusted, where the program needs that."),
        Parameter("work_dir", "--work-dir", "For a server: the project folder that it serves.", "DIR"),
        Parameter("port", "--port", "For a server: its port.", "PORT"),
        Parameter("token", "--token", "For a server: generate a conversation token."),
        _DRY_RUN,
    ),
    "undo": Command(
        "Take back cfgctl's last write.",
        "Restores every file of that write and removes those that it created. Refuses to overwrite a later edit.",
        ("cfgctl undo",),
        _DRY_RUN,
        Parameter("forget", "--forget", "Drop the last write from the history, changing no file."),
    ),
    "completion": Command(
        "Print the completion script for a shell.",
        "It completes commands, options, keys, values, and your own server and profile names.",
        ("cfgctl completion zsh",),
        Parameter("shell", "", "The shell.", "SHELL", choices=("bash", "zsh", "fish"), required=True),
    ),
}
