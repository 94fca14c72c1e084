# Completion of cfgctl for fish. Save it as ~/.config/fish/completions/cfgctl.fish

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
