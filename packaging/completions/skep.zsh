#compdef skep
# Completion of skep for zsh. The program itself knows the candidates.

local -a candidates
candidates=(${(f)"$($words[1] --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
if (($#candidates)); then
    candidates=(${candidates/$'\t'/:})
    _describe skep candidates
else
    compset -P '--*='
    _files
fi
