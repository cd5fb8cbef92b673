# shellcheck shell=bash
# Debian's Chromium, for the tests of the report page. Without it they are skipped.
if ! command -v chromium >/dev/null && command -v apt-get >/dev/null && [[ "$(id -u)" == 0 ]]; then
  apt-get -qq -o DPkg::Lock::Timeout=300 update
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends \
    chromium fonts-dejavu-core >/dev/null
fi
