# shellcheck shell=bash
# The shells for the completion tests, and the checkers of the release's files. Without them those tests are skipped.
if ! hash zsh fish ruby shellcheck 2>/dev/null && command -v apt-get >/dev/null && [[ "$(id -u)" == 0 ]]; then
  apt-get -qq -o DPkg::Lock::Timeout=300 update
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends \
    zsh fish ruby shellcheck >/dev/null
fi
