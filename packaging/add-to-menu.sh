#!/bin/sh
# Puts the stand-alone application in this folder on the user's desktop menu and PATH.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps" "$HOME/.local/bin"
ln -sf "$here/noisebench" "$HOME/.local/bin/noisebench"
cp "$here/noisebench.svg" "$data/icons/hicolor/scalable/apps/"
sed "s|^Exec=noisebench|Exec=\"$HOME/.local/bin/noisebench\"|" "$here/noisebench.desktop" \
    >"$data/applications/noisebench.desktop"
echo "Noisebench is on the menu."
