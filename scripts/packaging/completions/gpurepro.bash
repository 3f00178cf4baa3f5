# shellcheck shell=bash
_gpurepro() {
  local words
  # Bash's own list of words breaks at the @ of a toolchain's name.
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
  # It replaces only the end of such a word.
  COMPREPLY=("${COMPREPLY[@]#"${words[-1]%"$2"}"}")
}
complete -o default -F _gpurepro gpurepro
