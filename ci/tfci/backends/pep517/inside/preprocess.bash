# shellcheck shell=bash disable=SC2154
# ccache runs the preprocessor through this, and finds an object by the hash of both its outputs.
# The line that compilers.py puts above it sets `programs`.
#
# Neither of ccache's own modes is exact. The direct one misses a new header that hides another.
# The preprocessor's misses edits that move only a column, and the values of some options. So the
# second is used, and gets the whole command and the hash of each file that was read.
set -o pipefail
printf '%s\n' "$PWD" "$@" >&2
exec 3>&1
# The assembler reads the file of an `.include` unseen. After a failure here, nothing is cached.
"$@" | "$programs/tee" --append /dev/fd/3 |
  LC_ALL=C "$programs/sed" -n -e '/\.include *\\"/q1' -e 's/^# [01] "\([^<].*[^/]\)".*/\1/p' |
  LC_ALL=C "$programs/sort" -u |
  "$programs/xargs" --delimiter='\n' --no-run-if-empty "$programs/cksum" -a blake2b -- >&2
