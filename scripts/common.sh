# shellcheck shell=bash
# Dependencies, building and running parts, shared by the other scripts. Everything here prints to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# A line for each dependency: its group, its Debian package, and a command that succeeds if it is
# there.
dependencies() {
    cat <<'TABLE'
build g++                   has_program c++
build cmake                 has_program cmake
build ninja-build           has_program ninja make
build libhwy-dev            has_header hwy/highway.h
build librandom123-dev      has_header Random123/philox.h
build libeigen3-dev         has_header eigen3/Eigen/Core Eigen/Core
build nlohmann-json3-dev    has_header nlohmann/json.hpp
build libcli11-dev          has_header CLI/CLI.hpp
build opencl-c-headers      has_header CL/cl.h
build opencl-clhpp-headers  has_header CL/opencl.hpp
test  libcmocka-dev         has_header cmocka.h
test  libbenchmark-dev      has_header benchmark/benchmark.h
test  abigail-tools         has_program abidiff
test  ccache                has_program ccache
test  pkg-config            has_program pkg-config
test  python3               has_program python3
test  ocl-icd-libopencl1    has_library libOpenCL.so.1
test  pocl-opencl-icd       has_library libpocl.so
test  oclgrind              has_program oclgrind
test  libopenmpi-dev        has_program mpicc
test  openmpi-bin           has_program mpirun
test  chromium              has_program chromium chromium-browser
test  zlib1g-dev            has_header zlib.h
test  dataset-fashion-mnist test -d /usr/share/datasets/fashion-mnist
generate swig               has_program swig
generate python3            has_program python3
lint  git                   has_program git
lint  clang-format          has_program clang-format
lint  clang-tidy-22         has_program clang-tidy-22
lint  shellcheck            has_program shellcheck
lint  python3-venv          python3 -m ensurepip --version
fuzz  python3               has_program python3
fuzz  clang-22              has_program clang++-22
fuzz  libclang-rt-22-dev    has_libfuzzer
fuzz  llvm-22               has_program llvm-symbolizer-22
TABLE
}

# Succeeds if any of the programs is on the path.
has_program() {
    local program
    for program; do
        command -v "$program" >/dev/null && return
    done
    return 1
}

# Succeeds if the compiler finds any of the headers.
has_header() {
    local header
    for header; do
        printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" |
            "${CXX:-c++}" -E -x c++ - && return
    done
    return 1
}

has_library() {
    [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p) == *"$1"* ]]
}

has_libfuzzer() {
    clang++-22 -fsanitize=fuzzer -x c++ - -o /dev/null \
        <<<'extern "C" int LLVMFuzzerTestOneInput() { return 0; }'
}

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Prints the packages that the given groups lack.
missing_packages() {
    local group package probe
    dependencies | while read -r group package probe; do
        # shellcheck disable=SC2086  # A probe is a command with its arguments.
        if [[ " $* " == *" $group "* ]] && ! $probe </dev/null &>/dev/null; then
            printf '%s ' "$package"
        fi
    done
}

# require GROUP...: installs what is missing on Debian 12. Elsewhere it lists that, and fails.
require() {
    install_packages "$(missing_packages "$@")"
}

# require_binding LANGUAGE: installs its Debian packages. Elsewhere its scripts say what they lack.
require_binding() {
    local list=$root/bindings/$1/debian-packages package missing=
    [[ -e $list ]] && is_debian_12 || return 0
    while read -r package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+="$package "
    done <"$list"
    install_packages "$missing"
}

install_packages() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    read -ra missing <<<"$1"
    ((${#missing[@]})) || return 0
    if ! is_debian_12; then
        echo "Please install your system's equivalents of these Debian packages: ${missing[*]}"
        return 1
    fi
    if ((EUID != 0)); then
        if ! has_program sudo; then
            echo "Some packages are missing. As root, run: apt-get install ${missing[*]}"
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing these missing packages with apt-get: ${missing[*]}"
    # One unreachable source fails the update, though the others may have what we need.
    "${apt[@]}" update </dev/null || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null
} >&2

# configure FOLDER OPTION...: sets up a release build, with Ninja if there is one.
configure() {
    local folder=$1
    shift
    if [[ ! -e $folder/CMakeCache.txt ]] && has_program ninja; then
        set -- -G Ninja "$@"
    fi
    cmake -S "$root" -B "$folder" -DCMAKE_BUILD_TYPE=Release "$@"
} >&2

# build FOLDER [OPTION...]
build() {
    cmake --build "$@" --parallel "$jobs"
} >&2

# The build with everything in it, whose compile commands clang-tidy also reads.
test_build=$root/build-test

# The Python package is built twice more from the same sources, and finds them compiled in ccache.
configure_test_build() {
    configure "$test_build" -DMARKOV_BUILD_TOOL=ON -DMARKOV_BUILD_TESTS=ON \
        -DMARKOV_BUILD_BENCHMARKS=ON -DMARKOV_WERROR="${MARKOV_WERROR:-OFF}" \
        -DCMAKE_CXX_COMPILER_LAUNCHER="env;CCACHE_BASEDIR=$root;CCACHE_SLOPPINESS=locale;ccache"
}

# check_names KNOWN NAME...: stops unless each name is among the words of KNOWN.
check_names() {
    local known=$1 name
    shift
    for name; do
        if [[ " $known " != *" $name "* ]]; then
            echo "There is no '$name'. Choose from: $known" >&2
            exit 2
        fi
    done
}

# run_each FUNCTION NAME...: runs FUNCTION NAME for every name, then fails if any did. Status 77
# means skipped, which is a failure when CI=true.
run_each() {
    local function=$1 name status failed=() skipped=()
    shift
    for name; do
        echo "== $name"
        # `set -e` does not hold inside a command whose result is tested.
        set +e
        (
            set -e
            "$function" "$name"
        )
        status=$?
        set -e
        case $status in
        0) ;;
        77) skipped+=("$name") ;;
        *) failed+=("$name") ;;
        esac
    done
    ((${#skipped[@]} == 0)) || echo "Skipped: ${skipped[*]}" >&2
    [[ ${CI:-} != true ]] || failed+=("${skipped[@]}")
    if ((${#failed[@]})); then
        echo "Failed: ${failed[*]}" >&2
        return 1
    fi
}
