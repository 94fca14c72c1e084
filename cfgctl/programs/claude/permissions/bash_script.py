"""How Claude Code judges a shell script: its shape, each command in it, and the files that they name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from cfgctl.formats.shell import Command, Script
from cfgctl.programs.claude.permissions import bash_operands, bash_rules, bash_shapes, read_only
from cfgctl.programs.claude.permissions.bash_rules import Pattern
from cfgctl.programs.claude.permissions.file_access import FileAccess
from cfgctl.programs.claude.permissions.ruling import Grade, Rule, Ruling
from cfgctl.system import inside

_ACCEPTED_EDITS = ("touch", "mkdir", "rm", "rmdir", "cp", "sed")
_RUN_OTHERS = ("source", ".", "eval", "exec", "watch", "trap", "alias", "setsid", "ionice", "flock", "strace")
_RISKY_ARGUMENT = {
    "find": re.compile(r"^-(exec|execdir|ok|okdir|delete|fprint0?|fprintf|fls|files0-from)$"),
    "awk": re.compile(r"system *\(|^-f"),
    "jq": re.compile(r"^(-f|-L|--from-file|--rawfile|--slurpfile)"),
    "printf": re.compile(r"^-v"),
}


class ScriptReview:
    def __init__(self, ruling: Ruling, source: str) -> None:
        self._ruling = ruling
        self._env = ruling.env
        self._script = Script(source)
        self._files = FileAccess(ruling)
        self._writes = 0
        self._is_simple = bash_shapes.is_simple(self._script)
        self._opaque = bash_shapes.opaque_part(self._script)
        self._doubtful = bash_shapes.doubtful_part(self._script)
        self._patterns: dict[str | None, list[tuple[Pattern, Rule]]] = defaultdict(list)
        for rule in ruling.rules:
            if rule.tool == "Bash" and rule.content:
                pattern = Pattern(rule.content)
                self._patterns[pattern.first_word].append((pattern, rule))
        inner = map(bash_rules.unwrapped, self._script.commands)
        targets = [bash_operands.cd_target(words) for words in inner if words[:1] == ["cd"]]
        self._moves = [target for target in targets if self._env.absolute(target) != self._env.cwd]

    def run(self) -> None:
        script, ruling = self._script, self._ruling
        whole = script.source.strip()
        is_spelled_out = ruling.note((rule for each, rule in self._fitting(whole) if each.literal == whole), whole)
        is_spelled_out &= script.constructs.isdisjoint(("|", "subshell", "compound_statement"))
        for command in script.commands:
            self._restrict(command)
        doubtful = self._doubtful
        if doubtful or script.has_words_after_redirect:
            self._restrict_loosely()
        if opaque := self._opaque:
            if not is_spelled_out:
                ruling.object(f"It uses {opaque}, which only a rule for the whole tool or the exact script approves.")
            self._glance_at_files()
            return
        if doubtful and not is_spelled_out:
            ruling.object(f"cfgctl cannot tell whether Claude Code's rules see through {doubtful}.", is_certain=False)
        if len(self._moves) > 1:
            ruling.object("It changes folder more than once, which rules with content do not approve.")
        for command in script.commands:
            words = bash_rules.unwrapped(command)
            if not is_spelled_out and not bash_shapes.only_quotes_text(script, command):
                self._approve(command, words)
            self._check_files(command, words)
        for path, writes in self._redirects():
            if not writes and (self._moves or re.search(r"[*?\[]", path)):
                ruling.object(f"Rules with content do not approve input from {path} here.")
                for folder in ("", *self._moves[:1]):
                    self._files.consult("Read", os.path.join(folder, path), ("deny",), is_certain=False)
            else:
                self._access(path, writes, has_glob=True, inside_is_enough=False)
        if self._writes > 1:
            self._doubt_protection(0)
        if is_spelled_out and len(script.commands) > 1 and self._writes:
            ruling.objections = [each for each in ruling.objections if each.grade > Grade.UNAPPROVED]
            ruling.object("An exact rule for a whole script does not always cover what it writes.", is_certain=False)

    def _fitting(self, text: str) -> Iterator[tuple[Pattern, Rule]]:
        spaced = bash_rules.single_spaced(text)
        for first_word in (spaced.partition(" ")[0], None):
            yield from (each for each in self._patterns.get(first_word, ()) if each[0].matches(text, spaced))

    def _restrict(self, command: Command) -> None:
        """Deny and ask rules."""
        script = self._script
        seen = bash_rules.as_deny_sees(command)
        found = [(text, *each) for text in seen for each in self._fitting(text) if each[1].list_name != "allow"]
        is_clear = script.is_valid and not script.has_words_after_redirect
        # Rules that spell a command out are consulted first, so such an ask rule wins over a deny rule's wildcard.
        spelling_out = {rule.list_name for text, pattern, rule in found if pattern.literal == text}
        for text, pattern, rule in found:
            is_certain = is_clear or (not pattern.is_exact and script.source.startswith(text))
            if rule.list_name == "ask" or spelling_out != {"ask"}:
                self._ruling.note([rule], command.text, is_certain)
            elif self._opaque or self._doubtful:
                self._ruling.note([rule], command.text, is_certain=False)
            else:
                self._ruling.record(rule, command.text).note = "an ask rule that spells the command out comes first"
        for text in seen if command.expands else ():
            shortened = " ".join(word for word in text.split(" ") if "$" not in word)
            self._may_restrict(shortened)

    def _may_restrict(self, text: str) -> None:
        self._ruling.note((rule for _, rule in self._fitting(text) if rule.list_name != "allow"), text, False)

    def _restrict_loosely(self) -> None:
        """Where the grammar gives no sure reading, Claude Code tries several: with variables filled in, or by line."""
        values = dict(text.partition("=")[::2] for text in self._script.texts("variable_assignment"))
        filled = re.sub(r"\$\{?(\w+)\}?", lambda use: values.get(use[1], use[0])[:200], self._script.source)
        for piece in dict.fromkeys(re.split(r"[\n;&|()`]", re.sub(r"""["']|\d?[<>]+&? ?[^\s;&|]+""", "", filled))):
            if (text := " ".join(piece.split())) and "heredoc_body" not in self._script.constructs:
                self._may_restrict(text)

    def _approve(self, command: Command, words: list[str]) -> None:
        ruling = self._ruling
        name, *arguments = words or [""]
        texts = bash_rules.as_allow_sees(command)
        fitting = [each for text in texts for each in self._fitting(text)]
        if "herestring_redirect" in self._script.constructs and not fitting:
            ruling.object("A rule may or may not see a here-string as part of its command.", is_certain=False)
            return
        if texts[-1].startswith("xargs ") and not any(bash_operands.paths(arguments)):
            fitting += [each for each in self._fitting(texts[-1].removeprefix("xargs ")) if not each[0].is_exact]
        risky = _RISKY_ARGUMENT.get(name)
        is_risky = bool(risky and any(map(risky.search, arguments))) or (name == "find" and command.has_glob)
        needs_exact_rule = is_risky or name in _RUN_OTHERS
        allowing = (rule for pattern, rule in fitting if pattern.is_exact or not needs_exact_rule)
        if ruling.note((rule for rule in allowing if rule.list_name == "allow"), command.text):
            return
        is_harmless = self._is_simple and read_only.judge(command, words)
        if not is_harmless and self._is_simple and ruling.mode == "acceptEdits" and name in _ACCEPTED_EDITS:
            is_observed = words == command.words and (name != "sed" or bash_operands.only_substitutes(words))
            is_harmless = is_observed or None
        if is_harmless is None:
            reason = f"No rule in force allows {command.text}, and Claude Code may or may not count it as harmless."
            ruling.object(reason, is_certain=False)
        elif not is_harmless and needs_exact_rule:
            ruling.object(f"{command.text} can run or change other things, so only an exact rule approves it.")
        elif not is_harmless:
            ruling.object(f"No rule in force allows {command.text}.")

    def _check_files(self, command: Command, words: list[str]) -> None:
        ruling = self._ruling
        name = words[0] if words else ""
        reads, writes = bash_operands.paths(words)
        if name == "sed" and command.has_glob:
            writes = reads
        if name == "cd" and len([word for word in words if word not in ("-L", "-P", "--")]) > 2:
            ruling.object("Rules with content do not approve cd with two folders.")
            return
        if name == "cp" and command.has_glob:
            ruling.object("Rules with content do not approve cp with a pattern.")
        if name == "git" and self._moves:
            ruling.object("It runs git after changing folder, which rules with content do not approve.")
        if has_options := name in ("cp", "mv") and any(word.startswith("-") for word in words):
            ruling.object(f"Rules with content do not approve {name} with options.")
        if name == "xargs" and self._files.has_read_denials:
            ruling.object("xargs may be handed a file that a Read rule denies.", is_certain=False)
        self._guard_removal(words)
        if name in ("env", "sudo") and ruling.mode == "plan":
            ruling.object(f"In plan mode, a rule for {name} may be set aside.", is_certain=False)
        first = len(ruling.objections)
        for path in reads:
            self._access(path, False, command.has_glob, program=name)
        for path in writes:
            self._access(path, True, command.has_glob)
        for path in bash_operands.landing_places(words):
            self._files.consult("Edit", path, ("deny",), len(self._script.commands) == 1 and not command.has_glob)
        for path in reads if name == "cp" and not all(map(self._files.is_inside, writes)) else ():
            self._files.consult("Edit", path, ("deny",), is_certain=False)
        if self._moves or has_options:
            self._doubt_protection(first)

    def _doubt_protection(self, first: int) -> None:
        """Claude Code stops at its first objection to a path, and so may miss that a later one is protected."""
        objections = self._ruling.objections
        objections[first:] = [
            each._replace(is_certain=False) if each.grade == Grade.PROTECTED else each for each in objections[first:]
        ]

    def _access(
        self, path: str, writes: bool, has_glob: bool = False, inside_is_enough: bool = True, program: str = ""
    ) -> None:
        ruling, files = self._ruling, self._files
        path = re.sub(r"^\$(HOME|\{HOME\})(?=/|$)", "~", path)
        if "$" in path or re.match(r"~[^/]", path):
            ruling.object(f"The path {path} is known only when the command runs.")
            return
        if has_glob and (glob := re.search(r"[*?\[]", path)):
            if writes or ".." in path[glob.start() :]:
                ruling.object(f"Rules with content do not approve the pattern {path} here.")
                ruling.object(f"The pattern {path} may reach a guarded file.", Grade.GUARDED, is_certain=False)
            files.consult("Edit" if writes else "Read", path, ("deny",), is_certain=False)
            path = os.path.dirname(path[: glob.start()]) or "."
        if re.search(r"(^|/)(?!\.\.?/)[^/]+/\.\.(/|$)", path):
            ruling.object(f"Rules with content do not approve .. after a folder's name, as in {path}.")
            ruling.object(f"The path {path} may pass a link.", Grade.PROTECTED, is_certain=False)
        if writes:
            self._writes += 1
            files.write(path, by_command=True, inside_is_enough=inside_is_enough)
        elif program == "cp":
            files.copy_from(path)
        else:
            files.read(path, by_command=True)
        if not self._moves or program == "cd":
            return
        if writes:
            ruling.object("It writes after changing folder, which rules with content do not approve.")
        if not path.startswith(("/", "~")):
            files.consult("Edit" if writes else "Read", os.path.join(self._moves[0], path), ("deny",), self._cd_leads())
            if files.has_read_denials:
                is_searched = not self._moves[0].startswith(("/", "./", "~"))
                reason = f"After cd, {path} may be a file that a Read rule denies."
                if is_searched or not self._cd_leads():
                    ruling.object(reason, is_certain=is_searched and self._cd_leads())

    def _cd_leads(self) -> bool:
        return len(self._moves) == 1 and self._script.commands[0].words[:1] == ["cd"]

    def _redirects(self) -> Iterator[tuple[str, bool]]:
        for operator, target in self._script.redirects:
            if target != os.devnull and not (operator in (">&", "<&") and target.isdecimal()):
                yield target, not operator.startswith("<")

    def _glance_at_files(self) -> None:
        """In a script that Claude Code cannot follow, it applies path rules only now and then."""
        named = list(self._redirects())
        for words in map(bash_rules.unwrapped, self._script.commands):
            self._guard_removal(words)
            reads, writes = bash_operands.paths(words)
            writes = writes + bash_operands.landing_places(words)
            named += [(path, False) for path in reads] + [(path, True) for path in writes]
        for path, is_written in named:
            for folder in ("", *self._moves[:1]):
                self._files.consult("Edit" if is_written else "Read", os.path.join(folder, path), ("deny",), False)
        if any(is_written or "&" in self._script.constructs for _, is_written in named):
            self._ruling.object("It uses files in a way that Claude Code may ask about.", Grade.PROTECTED, False)

    def _guard_removal(self, words: list[str]) -> None:
        for path in bash_operands.paths(words)[1] if words[:1] in (["rm"], ["rmdir"]) else ():
            target = self._env.absolute(self._env.expand_home(path.removesuffix("*") if path != "*" else "."))
            is_vital = inside(self._env.cwd, target) or target == self._env.home or target.count(os.sep) == 1
            if is_vital or "$" in path:
                reason = f"Claude Code asks before it removes {path}, whatever the rules and the mode."
                doubt = f"Claude Code may ask before it removes {path}, whatever the rules and the mode."
                is_certain = is_vital and not self._moves and not self._opaque
                self._ruling.object(reason if is_certain else doubt, Grade.GUARDED, is_certain)
