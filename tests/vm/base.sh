#!/bin/sh
# Builds the Debian root folder that each run's disk starts from: base.sh FOLDER. Needs root and mmdebstrap.
set -eu
packages=systemd,systemd-sysv,udev,dbus,dbus-user-session,libpam-systemd,sudo,openssh-server,linux-image-cloud-amd64
packages=$packages,python3-venv,pipx,curl,git,procps,npm,bindfs,ca-certificates
rm -rf "$1.new"
mmdebstrap --mode=root --variant=apt --architectures=amd64 --include="$packages" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    bookworm "$1.new" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}"
mv "$1.new" "$1"
