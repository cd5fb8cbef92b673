#!/bin/sh
# Installs testimony. An earlier install is replaced only once the new one has passed its checksum and has run.
#   TESTIMONY_INSTALL_DIR   where the binary goes (default: ~/.local/bin)
#   TESTIMONY_RELEASE_URL   the folder that holds this release's files, for a mirror
set -eu

version='@VERSION@'
base_url='@BASE_URL@'

fail() {
  printf 'testimony was not installed: %s\n' "$1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

choose_archive() {
  case "$(uname -s) $(uname -m)" in
    'Linux x86_64') platform=linux-x64 ;;
    'Linux aarch64' | 'Linux arm64') platform=linux-arm64 ;;
    'Darwin x86_64') platform=macos-x64 ;;
    'Darwin arm64') platform=macos-arm64 ;;
    MINGW*x86_64 | MSYS*x86_64) platform=windows-x64 ;;
    *) fail "there is no binary for $(uname -s) on $(uname -m)." ;;
  esac
  binary=testimony
  archive="testimony-$version-$platform.tar.gz"
  if [ "$platform" = windows-x64 ]; then
    binary=testimony.exe
    archive="testimony-$version-$platform.zip"
  fi
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --retry 2 --output "$work/$1" "$base_url/$1"
  elif has wget; then
    wget -q -O "$work/$1" "$base_url/$1"
  else
    fail 'it needs curl or wget.'
  fi || fail "could not download $1."
}

check_archive() {
  if has sha256sum; then
    actual=$(sha256sum <"$work/$archive")
  elif has shasum; then
    actual=$(shasum -a 256 <"$work/$archive")
  else
    fail 'it needs sha256sum or shasum to check the download.'
  fi
  while read -r expected name; do
    if [ "$name" = "$archive" ]; then
      [ "$expected" = "${actual%% *}" ] || fail "the checksum of $archive is wrong. The download may be damaged."
      return
    fi
  done <"$work/SHA256SUMS"
  fail "SHA256SUMS has no checksum for $archive."
}

unpack() {
  case "$archive" in
    *.zip) (cd "$work" && unzip -q "$archive" "$binary") ;;
    *) (cd "$work" && tar -xzf "$archive" "$binary") ;;
  esac || fail "could not unpack $archive."
}

main() {
  base_url="${TESTIMONY_RELEASE_URL:-$base_url}"
  base_url="${base_url%/}"
  folder="${TESTIMONY_INSTALL_DIR:-$HOME/.local/bin}"
  choose_archive
  [ ! -d "$folder/$binary" ] || fail "$folder/$binary is a folder."

  # Beside the destination, so that the last step is one rename, and because /tmp may not allow running programs.
  mkdir -p "$folder" || fail "could not create $folder. Name another folder in TESTIMONY_INSTALL_DIR."
  work=$(mktemp -d "$folder/.testimony.XXXXXX") || fail "cannot write to $folder. Name another in TESTIMONY_INSTALL_DIR."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM

  download SHA256SUMS
  download "$archive"
  check_archive
  unpack
  chmod 755 "$work/$binary"
  "$work/$binary" --version >/dev/null </dev/null || fail 'the binary does not run here. On Linux it needs glibc.'
  mv -f "$work/$binary" "$folder/$binary" || fail "could not replace $folder/$binary."

  printf 'Installed testimony %s as %s\n' "$version" "$folder/$binary"
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) printf '%s\n' "That folder is not on your PATH. Add this to your shell's profile:" "  export PATH=\"$folder:\$PATH\"" ;;
  esac
}

# Called last, so that a download of this script that was cut off does nothing.
main
