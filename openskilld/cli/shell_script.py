"""The text that `shellenv` prints. Skill names reach these scripts only as data, and are never evaluated."""

import shlex

_POSIX = """\
case ":$PATH:" in *:@FOLDER@:*) ;; *) export PATH="${PATH:+$PATH:}"@FOLDER@ ;; esac
"""
# Bash splits words at `:` and `=`, leaves their quotes on, and replaces only what follows the last split.
_BASH = r"""_openskilld() {
    local word about typed= last= stays=
    local -a given=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        if [[ $word == : || ($last == : && -n $word) ]]; then typed+=$word
        elif [[ $last == = ]]; then typed=$word
        else given+=("$typed"); typed=${word#=} stays=; fi
        [[ $word == : ]] && stays=$typed
        last=$word
    done
    given+=("$typed")
    given=("${given[@]//[\\\"\']/}")
    COMPREPLY=()
    while IFS=$'\t' read -r word about; do
        word=${word#"$stays"}
        if [[ $last != [\"\']* ]]; then printf -v word %q "$word"
        elif [[ $word == *[\\\"\'\$\`!]* ]]; then continue; fi
        COMPREPLY+=("$word")
    done < <(printf '%s\n' "${given[@]:1}" | @COMPLETE@ 2>/dev/null)
}
complete -o default -F _openskilld openskilld
"""
_ZSH = r"""_openskilld() {
    local -a found given
    given=("${(@Q)words[2,CURRENT-1]}")
    if [[ $PREFIX == --*=* ]]; then given+=(${PREFIX%%=*}); compset -P 1 '*='; fi
    found=(${(f)"$(printf '%s\n' "${(@)given}" "${(Q)${PREFIX-$words[CURRENT]}}" | @COMPLETE@ 2>/dev/null)"})
    found=("${(@)found//\\/\\\\}")
    found=("${(@)found//:/\\:}")
    found=("${(@)found//$'\t'/:}")
    _describe openskilld found || _files
}
if (( $+functions[compdef] )); then compdef _openskilld openskilld; fi
"""
# Each statement ends in `;`, so that `eval (openskilld shellenv)`, which joins the lines, works too.
_FISH = r"""contains -- @FOLDER@ $PATH; or set --global --export PATH $PATH @FOLDER@;
function __openskilld;
    set --local typed (commandline --current-token --cut-at-cursor);
    set --local before (commandline --current-process --cut-at-cursor --tokenize);
    printf '%s\n' $before[2..] "$typed" | @COMPLETE@ 2>/dev/null | string match --entire '';
    or __fish_complete_path "$typed";
end;
complete --command openskilld --erase;
complete --command openskilld --no-files --arguments '(__openskilld)';
"""
SHELLS = {
    **dict.fromkeys(("sh", "dash", "ash", "ksh"), _POSIX),
    "bash": _POSIX + _BASH,
    "zsh": _POSIX + _ZSH,
    "fish": _FISH,
}


def shell_script(shell: str, folder: str, command: list[str]) -> str:
    """Puts `folder` last on PATH, once, and has `command` complete the command line."""
    quote = _fish_quote if shell == "fish" else shlex.quote
    complete = " ".join(map(quote, [*command, "shellenv", "--complete"]))
    return SHELLS[shell].replace("@FOLDER@", quote(folder)).replace("@COMPLETE@", complete)


def _fish_quote(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
