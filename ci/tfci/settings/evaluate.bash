# shellcheck shell=bash
# Loads env files and reports what each of their commands did. See evaluate.py for the events.
# Usage: bash evaluate.bash ENVS_DIR SHIPPED_ENVS_DIR "NAMES THE CALLER EXPORTED" FILE...

exec 3>&1 1>&2
_tfci_folders=("$1" "$2")
read -r -a _tfci_fixed <<<"$3"
shift 3
_tfci_files=("$@")
set --
_tfci_fixed_values=()
for _tfci_name in "${_tfci_fixed[@]}"; do
  _tfci_fixed_values+=("${!_tfci_name}")
done
_tfci_source=()
_tfci_named=()

_tfci_emit() { printf '%s\0' "$1" "$2" "${3-}" "${4-}" >&3; }

# Reports the variables that the last command named, then puts the caller's values back, so that
# whatever is derived next sees them.
_tfci_settle() {
  local _tfci_name _tfci_index
  for _tfci_name in "${_tfci_named[@]}"; do
    _tfci_emit value "$_tfci_name" "${!_tfci_name-}"
  done
  _tfci_named=()
  for _tfci_index in "${!_tfci_fixed[@]}"; do
    printf -v "${_tfci_fixed[_tfci_index]}" %s "${_tfci_fixed_values[_tfci_index]}"
  done
}

_tfci_before() {
  [[ $1 == /dev/fd/9 && $BASH_SUBSHELL == 0 ]] || return 0
  _tfci_settle
  _tfci_emit command "${_tfci_source[0]}" "$2" "$3"
  local _tfci_rest=$3
  while [[ $_tfci_rest == *TFCI_* ]]; do
    _tfci_rest=${_tfci_rest#*TFCI_}
    _tfci_named+=("TFCI_${_tfci_rest%%[!A-Za-z0-9_]*}")
  done
}

_tfci_refuse() {
  _tfci_emit refuse "$1" "$2"
  exit 1
}

# In place of the builtin, so that a file saved with CRLF or a BOM reads like a clean one.
source() {
  local _tfci_file=${1-} _tfci_folder _tfci_text
  shift
  for _tfci_folder in "${_tfci_folders[@]}"; do
    [[ -e $_tfci_file || ! -f $_tfci_folder/${_tfci_file##*/} ]] || _tfci_file=$_tfci_folder/${_tfci_file##*/}
  done
  [[ -r $_tfci_file && ! -d $_tfci_file ]] || _tfci_refuse missing "$_tfci_file"
  ((${#_tfci_source[@]} < 16)) || _tfci_refuse deep "$_tfci_file"
  if IFS= read -r -d '' -n 65537 _tfci_text <"$_tfci_file"; then
    ((${#_tfci_text} < 65537)) || _tfci_refuse large "$_tfci_file"
    _tfci_refuse binary "$_tfci_file"
  fi
  _tfci_text=${_tfci_text#$'\xef\xbb\xbf'}
  _tfci_text=${_tfci_text//$'\r\n'/$'\n'}
  _tfci_text=${_tfci_text//$'\r'/$'\n'}
  _tfci_text=${_tfci_text//BASH_SOURCE/_tfci_source}
  _tfci_source=("$_tfci_file" "${_tfci_source[@]}")
  _tfci_emit enter "$_tfci_file"
  # The closing `:` keeps a last line such as `[[ -n $A ]] && B=1` from counting as a failure.
  # shellcheck source=/dev/null
  builtin source /dev/fd/9 "$@" 9<<<"$_tfci_text"$'\n\n:'
  _tfci_settle
  _tfci_emit leave "$_tfci_file"
  _tfci_source=("${_tfci_source[@]:1}")
}
# shellcheck source=/dev/null
function . { source "$@"; }
# Files are read inside a function, where a plain `declare` would make a local.
declare() { builtin declare -g "$@"; }
typeset() { builtin declare -g "$@"; }

set -aeT
trap '_tfci_before "${BASH_SOURCE[0]-}" "$LINENO" "$BASH_COMMAND"' DEBUG
for _tfci_top in "${_tfci_files[@]}"; do
  # shellcheck source=/dev/null
  source "$_tfci_top"
done
trap - DEBUG
while IFS= read -r _tfci_name; do
  _tfci_emit final "$_tfci_name" "${!_tfci_name-}"
done < <(compgen -e)
_tfci_emit finished ""
