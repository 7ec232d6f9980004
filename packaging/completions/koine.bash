# shellcheck shell=bash
# The program knows its own commands and options. Where it offers nothing, file names are offered.
_koine() {
  mapfile -t COMPREPLY < <("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}
complete -o default -F _koine koine
