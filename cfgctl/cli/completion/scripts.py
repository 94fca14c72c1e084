"""The shells' scripts.

They only pass the line to `cfgctl __complete`, so they outlast upgrades. None of them evaluates the reply.
"""

_BASH = r"""# Completion of cfgctl for bash. In ~/.bashrc: eval "$(cfgctl completion bash)"

_cfgctl() {
    local kind offer
    COMPREPLY=()
    {
        read -r kind
        while IFS= read -r offer; do COMPREPLY+=("$offer"); done
    } < <(command cfgctl __complete bash "${COMP_LINE:0:COMP_POINT}" "${2-}" "${COMP_TYPE:-9}" "${COLUMNS:-80}" \
        2>/dev/null)
    case $kind in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
        stems) compopt -o nospace ;;
    esac 2>/dev/null
    return 0
}

complete -F _cfgctl cfgctl
"""

_ZSH = r"""#compdef cfgctl
# Completion of cfgctl for zsh. Save it as _cfgctl in a folder of $fpath,
# or in ~/.zshrc, after compinit: eval "$(cfgctl completion zsh)"

_cfgctl() {
    local -a reply finished tables folders
    local line="${(j: :)words[1,CURRENT-1]} ${compstate[quote]}$PREFIX"
    reply=("${(@f)$(command cfgctl __complete zsh "$line" 2>/dev/null)}")
    case $reply[1] in
        files) compset -P 1 '--*='; _files ;;
        folders) compset -P 1 '--*='; _files -/ ;;
        *)
            shift reply
            finished=(${${(M)reply:# *}#?})
            tables=(${${(M)reply:#.*}#?})
            folders=(${${(M)reply:#/*}#?})
            _describe cfgctl finished -- tables -S . -r '. ' -- folders -S / -q
            ;;
    esac
}

if [[ $funcstack[1] == _cfgctl ]]; then
    _cfgctl "$@"
else
    compdef _cfgctl cfgctl
fi
"""

_FISH = r"""# Completion of cfgctl for fish. Save it as ~/.config/fish/completions/cfgctl.fish

function __cfgctl_offers
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l reply (command cfgctl __complete fish "$line" 2>/dev/null)
    set -l token (commandline --current-token --cut-at-cursor)
    switch "$reply[1]"
        case files
            # For a command that it does not know, fish offers paths.
            complete --do-complete "__cfgctl_paths $token"
        case folders
            complete --do-complete "__cfgctl_paths $token" | string match -- '*/'
        case '*'
            string join -- \n $reply[2..]
    end
end

complete --command cfgctl --erase
complete --command cfgctl --no-files --arguments '(__cfgctl_offers)'
"""

SCRIPTS = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}
