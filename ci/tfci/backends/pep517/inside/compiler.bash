# shellcheck shell=bash disable=SC2154
# The body of cc, c++, gcc and g++. The lines that compilers.py puts above it set `compiler`,
# `includes`, `libraries`, `records`, `in_slot`, `ccache` and `ccache_variables`.

export C_INCLUDE_PATH=${C_INCLUDE_PATH:+$C_INCLUDE_PATH:}$includes
export CPLUS_INCLUDE_PATH=${CPLUS_INCLUDE_PATH:+$CPLUS_INCLUDE_PATH:}$includes
export LIBRARY_PATH=${LIBRARY_PATH:+$LIBRARY_PATH:}$libraries

if ((${#ccache[@]})) && [[ " $* " == *" -c "* && " $* " =~ \.(c|cc|cpp|cxx|C)\  ]]; then
  # What a project has set for a ccache of its own may allow stale objects.
  unset "${!CCACHE_@}"
  export "${ccache_variables[@]}"
  compiler=("${ccache[@]}" "${compiler[@]}")
fi

# A call in a pipeline, or within another, must not wait: the slot's holder may be waiting for it.
if [[ -n ${_TFCI_IN_COMPILER-} || " $* " =~ \ (-|-E|-M|-MM|/dev/[^n][^ ]*)\  ]]; then
  in_slot=()
fi
export _TFCI_IN_COMPILER=1

# A build may hide what the compiler said, or carry on without the file. The record tells tfci.
record=$records/$EPOCHREALTIME-$$
"${in_slot[@]}" "${compiler[@]}" "$@" 2>"$record.stderr"
status=$?
if [[ -s $record.stderr ]]; then
  printf '%s\n' "$(<"$record.stderr")" >&2
fi
if ((status != 0)); then
  # The source tells a probe from a part of the project, and may be gone when the build has ended.
  for word in "$@"; do
    if [[ $word =~ \.(c|cc|cpp|cxx|C)$ && -f $word ]]; then
      printf '%s\n' "$(<"$word")"
    fi
  done >"$record.source"
fi
printf '%s\0' "$status" "$PWD" "$@" >"$record.call"
exit "$status"
