# Shared by scripts/package and scripts/test-package, which source it at the top of
# the project. It takes the target from their arguments, and says where its parts lie.
# shellcheck shell=bash disable=SC2034

fail() {
  echo "error: $*" >&2
  exit 1
}

# Installs conda-forge's packages in the folder $1, unless it has them.
conda_packages() {
  [ "$(cat "$1/wanted" 2>/dev/null)" != "${*:2}" ] || return 0
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
  echo "${*:2}" >"$1/wanted"
}

# Unpacks Debian's packages for the architecture $2 in the folder $1, unless it has them.
debian_packages() {
  [ "$(cat "$1/wanted" 2>/dev/null)" != "${*:2}" ] || return 0
  local package options=(-qq "-oAPT::Architecture=$2" "-oAPT::Architectures=$2"
    "-oAPT::Sandbox::User=$(id -un)" "-oDir::Cache=$1/apt" "-oDir::State::Lists=$1/apt"
    -oDir::State::status=/dev/null)
  rm -rf "$1"
  mkdir -p "$1/apt/partial"
  apt-get "${options[@]}" update
  (cd "$1/apt" && apt-get "${options[@]}" download "${@:3}")
  for package in "$1"/apt/*.deb; do
    dpkg-deb --extract "$package" "$1"
  done
  rm -rf "$1/apt"
  echo "${*:2}" >"$1/wanted"
}

[ "$(uname -m)" = x86_64 ] || fail "packages are made on x86-64, for aarch64 too"
for program in apt-get micromamba; do
  command -v $program >/dev/null || fail "install $program: see docs/packages.md"
done

target=x86_64
if [[ ${1:--} != -* ]]; then
  target=$1
  shift
fi
top=$PWD/build-package
host=$top/host
work=$top/$target
processor=${target%-runtime}
triple=$processor-conda-linux-gnu

# The toolchain has the C and C++ libraries for the target.
case $target in
x86_64) name=umguard glibc=2.17 toolchain=$host ;;
aarch64) name=umguard glibc=2.34 toolchain=$work/toolchain ;;
aarch64-runtime) name=umguard-runtime glibc=2.28 toolchain=$work/toolchain ;;
*) fail "unknown target '$target': choose x86_64, aarch64 or aarch64-runtime" ;;
esac
sysroot=$toolchain/$triple/sysroot
