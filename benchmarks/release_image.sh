#!/usr/bin/env bash
# Makes the image in which benchmarks/release.py runs cibuildwheel. No image registry is needed.
# It is laid out as manylinux2014 is, with the GCC and glibc of tfci's default lock.
# Usage, as root, with mmdebstrap, micromamba and Docker: release_image.sh TAG PYTHON_VERSION...
set -euo pipefail
tag=${1:?Usage: release_image.sh TAG PYTHON_VERSION...}
shift
for program in mmdebstrap micromamba docker; do
  command -v "$program" >/dev/null || { echo "The image needs $program, which is not on the PATH." >&2 && exit 3; }
done
((EUID == 0)) || { echo "Only root can make the image." >&2 && exit 3; }

rootfs=$(mktemp -d)
trap 'rm -rf --one-file-system -- "$rootfs"' EXIT
chmod a+rx "$rootfs"
certificates=/etc/ssl/certs/ca-certificates.crt
triple=x86_64-conda-linux-gnu

# Usage: add_prefix PREFIX "CONDA_PACKAGES" "PYPI_PACKAGES"
add_prefix() {
  # shellcheck disable=SC2086  # The lists are meant to be split.
  {
    micromamba create -qy -c conda-forge --always-copy -p "$rootfs$1" --relocate-prefix "$1" pip $2
    env -i PIP_CERT=$certificates PIP_ROOT_USER_ACTION=ignore \
      /usr/sbin/chroot "$rootfs" "$1/bin/python" -m pip install --quiet --no-cache-dir $3
  }
}

mmdebstrap --quiet --variant=apt --include=ca-certificates,git,make bookworm "$rootfs"
cp $certificates "$rootfs$certificates" # A mirror may need this machine's.
add_prefix /opt/tools "python=3.12 gxx_linux-64=13 sysroot_linux-64=2.17 patchelf" "auditwheel uv"
for version in "$@"; do
  abi=cp${version//./}
  add_prefix "/opt/python/$abi-$abi" "python=$version" "build virtualenv"
done
ln -s /opt/tools "$rootfs/opt/python/cp39-cp39" # cibuildwheel starts its helpers with this one.

cd "$rootfs/usr/local/bin"
for name in gcc g++; do
  # As in manylinux, a wheel may not need a newer C++ runtime than the oldest system has.
  echo -e "#!/bin/sh\nexec /opt/tools/bin/$triple-$name -static-libstdc++ -static-libgcc \"\$@\"" >$name
  chmod a+x $name
done
ln -s gcc cc
ln -s g++ c++
for name in ar ld nm objcopy ranlib readelf strip; do
  ln -s /opt/tools/bin/$triple-$name $name
done
ln -s /opt/tools/bin/{auditwheel,patchelf,uv} .

variables="PATH=/usr/local/bin:/usr/bin:/bin AUDITWHEEL_PLAT=manylinux2014_x86_64"
variables+=" PIP_CERT=$certificates SSL_CERT_FILE=$certificates"
tar --create --directory="$rootfs" . | docker import --change="ENV $variables" - "$tag"
