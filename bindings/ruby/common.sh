# shellcheck shell=bash
# Shared by the tests and checks in this folder, which exit 77 (skipped) without Ruby.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck disable=SC2034  # For the scripts that source this.
root=$(cd "$here/../.." && pwd)

if ! ruby -rffi -e 'exit RUBY_VERSION >= "3.1"' 2>/dev/null; then
    echo "Skipped: this needs Ruby 3.1 with the gem ffi." >&2
    exit 77
fi
