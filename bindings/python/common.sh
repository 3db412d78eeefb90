# shellcheck shell=bash
# Shared by the scripts in this folder.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck disable=SC2034  # The scripts that source this file use it.
root=$(cd "$here/../.." && pwd)
export PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1 MARKOV_KERNEL_CACHE=off

# prepare_venv FOLDER REQUIREMENTS: makes the virtual environment, unless it is up to date.
prepare_venv() {
    cmp -s "$2" "$1/installed.txt" && return
    echo "Installing $(basename "$2") into $1"
    python3 -m venv --clear "$1"
    "$1/bin/pip" install -q -r "$2"
    cp "$2" "$1/installed.txt"
} >&2
