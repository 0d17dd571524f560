// Sizes as people write them.

#ifndef UMGUARD_COMMON_SUPPORT_BYTESIZE_H
#define UMGUARD_COMMON_SUPPORT_BYTESIZE_H

#include <cstdint>
#include <optional>
#include <string_view>

namespace umguard {

/// Reads "4096", "512M", "1.5G", "8 GB" or "8GiB", in either case. Each unit is
/// a power of 1024.
std::optional<std::uint64_t> parseByteSize(std::string_view Text);

} // namespace umguard

#endif
