# shellcheck shell=bash
# Finds or installs the .NET SDK for the other scripts here.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck disable=SC2034  # The scripts that source this use it.
root=$(cd "$here/../.." && pwd)

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
# Leave no build server running.
export DOTNET_CLI_USE_MSBUILD_SERVER=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false

# Later SDKs cannot target net8.0 without a package feed. global.json picks among several.
has_sdk_8() {
    [[ $(dotnet --list-sdks 2>/dev/null) =~ (^|$'\n')8\. ]]
}

# use_sdk BUILD_DIR: sets `work` to a folder for our outputs, and puts `dotnet` on the path. It comes
# from the path, else from conda-forge. Without either, the script exits 77, which means skipped.
use_sdk() {
    mkdir -p "$1/csharp"
    work=$(cd "$1/csharp" && pwd)
    export DOTNET_CLI_HOME=$work/home
    has_sdk_8 && return
    local prefix=$work/sdk installer
    if ! installer=$(command -v micromamba || command -v conda) && [[ ! -e $prefix/ready ]]; then
        echo "Skipped: C# needs the .NET 8 SDK on the path, or micromamba or conda to fetch it." >&2
        exit 77
    fi
    (
        flock 9
        if [[ ! -e $prefix/ready ]]; then
            echo "Installing the .NET 8 SDK from conda-forge into $prefix"
            rm -rf "$prefix"
            "$installer" create -q -y -p "$prefix" --override-channels -c conda-forge dotnet-sdk=8
            touch "$prefix/ready"
        fi
    ) 9>"$work/sdk.lock" >&2
    export DOTNET_ROOT=$prefix/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
}

# in_project ARGUMENT...: runs dotnet here, one at a time, since runs share their outputs.
in_project() {
    (cd "$here" && flock "$work/build.lock" dotnet "$@") >&2
}
