# shellcheck shell=bash
# Sourced by the commands in this folder: sets $python and its environment, according to --system.
# A command that sets $own_packages to its folder gets the packages listed there instead.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"
# shellcheck source=bindings/python/common.sh
source "$root/bindings/python/common.sh"

folder=$root/build-compare
python=python3

if [[ " $* " != *" --system "* ]]; then
    venv=$folder/venv${own_packages:+-$own_packages}
    if [[ -n ${own_packages:-} ]]; then
        prepare_venv "$venv" "$root/bench/$own_packages/requirements.txt"
    else
        # The list is complete, and leaves out what dynamax's inference functions do not need.
        PIP_NO_DEPS=1 prepare_venv "$venv" "$root/bench/comparison/requirements.txt"
    fi
    # shellcheck disable=SC2034  # The scripts that source this file use it.
    python=$venv/bin/python
    if [[ -z ${MARKOV_LIBRARY:-} ]]; then
        require build
        configure "$folder/library" -DMARKOV_BUILD_TOOL=OFF -DMARKOV_BUILD_TESTS=OFF \
            -DMARKOV_BUILD_BENCHMARKS=OFF
        build "$folder/library"
        export MARKOV_LIBRARY=$folder/library/lib/libmarkov.so
    fi
fi

# These would keep the peers' BLAS from tuning itself to the processor.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export PYTHONPATH=$root/bench${MARKOV_LIBRARY:+:$root/bindings/python}${PYTHONPATH:+:$PYTHONPATH}
# The bindings' scripts turn the kernel cache off, and users have it on.
export MARKOV_KERNEL_CACHE=$folder/kernels PYTHONUNBUFFERED=1
