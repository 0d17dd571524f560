# Shared by the scripts of this folder and by .ci/run, which source it.
# shellcheck shell=bash
set -euo pipefail

is_installed() {
  [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

apt_get() {
  local as_root=()
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

# Installs those of the named packages that are missing.
install_missing() {
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  apt_get update
  apt_get install --yes --no-install-recommends "${missing[@]}"
}

is_available() {
  [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# Prints the newest supported LLVM whose Clang library passes the test $1.
newest_llvm() {
  local version
  for version in 22 21 20 19; do
    if "$1" "libclang-cpp$version-dev"; then
      echo "$version"
      return
    fi
  done
  return 1
}

# Prints $LLVM_VERSION if it is set, or else the newest LLVM that is installed,
# or else the newest that can be.
choose_llvm() {
  if [ -n "${LLVM_VERSION:-}" ]; then
    echo "$LLVM_VERSION"
  elif ! newest_llvm is_installed && ! { apt_get update >&2 && newest_llvm is_available; }; then
    echo "error: this release has no packages of LLVM 19 to 22. Debian 12 and" \
      "Ubuntu 24.04 have them; for older ones, add LLVM's own apt repository." >&2
    return 1
  fi
}
