#!/usr/bin/env bash
# Runs this checkout on Windows's own CPython and wheels, under Wine. The words go on to Python:
#
#     tools/wine.sh -m pytest -q
#     tools/wine.sh -m tileglide_tools play
#
# It needs Wine, mingw's gcc and micromamba; docs/installing.md says more. The first run sets up
# a Windows in $TILEGLIDE_WINE, or else in the user's cache. Delete that folder to start afresh.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
home=${TILEGLIDE_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/tileglide-wine}

export WINEPREFIX=$home/prefix WINEDEBUG=${WINEDEBUG:--all}
# Microsoft's C runtime in place of Wine's, and no offer to download .NET or a browser engine.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree=;mshtml='
export WINEPATH='C:\python;C:\python\Library\bin;C:\python\Scripts'
unset PYTHONPATH
drive=$WINEPREFIX/drive_c

create_windows() {
    for program in wine x86_64-w64-mingw32-gcc micromamba; do
        command -v $program >/dev/null || { echo "$0: $program is not installed" >&2; exit 1; }
    done
    mkdir -p "$home"
    wine winecfg -v win10
    micromamba create --yes --quiet --platform win-64 --override-channels --channel conda-forge \
        --prefix "$drive/python" python=3.11
    # Wheels that are built with Rust draw random bytes from a library that Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -o "$drive/python/bcryptprimitives.dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE to, SIZE_T n) { return RtlGenRandom(to, n); }
C
    wine python -m ensurepip
    touch "$home/created"
}

install_checkout() {
    (cd "$checkout" && wine python -m pip install --quiet --editable '.[test]')
    echo "$wanted" >"$home/installed"
}

wanted="$checkout $(cksum <"$checkout/pyproject.toml")"
[ -e "$home/created" ] || create_windows >&2 </dev/null
[ "$(cat "$home/installed" 2>/dev/null)" = "$wanted" ] || install_checkout >&2 </dev/null
exec wine python "$@"
