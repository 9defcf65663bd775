# Completion of skep for fish. The program itself knows the candidates.

function __skep_candidates
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null | string match --entire --regex .
end

complete --command skep --condition '__skep_candidates >/dev/null' --no-files --arguments '(__skep_candidates)'
