// Debian builds LLVM against glibc 2.36. This is all that its static libraries
// take from a glibc that is newer than JetPack 6's.

#include <cstdint>
#include <random>

extern "C" std::uint32_t arc4random() noexcept {
  return std::random_device()();
}
