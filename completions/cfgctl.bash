# Completion of cfgctl for bash. In ~/.bashrc: eval "$(cfgctl completion bash)"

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
