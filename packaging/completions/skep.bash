# shellcheck shell=bash
# Completion of skep for bash. The program itself knows the candidates.

_skep() {
    local word words=()
    # bash splits --flag=value at the equals sign.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        [[ $word == = ]] || words+=("$word")
    done
    [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")
    mapfile -t COMPREPLY < <("$1" --complete "${words[@]}" 2>/dev/null | cut -f 1)
}

complete -o default -F _skep skep
