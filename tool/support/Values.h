// Values as options, the configuration and JSON files spell them.

#ifndef UMGUARD_TOOL_SUPPORT_VALUES_H
#define UMGUARD_TOOL_SUPPORT_VALUES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>
#include <vector>

namespace umguard::tool {

/// `Text` with a replacement character for each byte that JSON cannot hold.
std::string asUtf8(llvm::StringRef Text);

/// The trimmed, non-empty items between commas.
std::vector<llvm::StringRef> splitList(llvm::StringRef Text);

/// The index of `Name` among the `Choices`. The error calls it a `Kind`.
llvm::Expected<std::size_t>
parseChoice(llvm::StringRef Kind, llvm::StringRef Name,
            llvm::ArrayRef<llvm::StringRef> Choices);

/// A decimal number from `Least` to `Most`.
llvm::Expected<std::uint64_t>
parseNumber(llvm::StringRef Text, std::uint64_t Least, std::uint64_t Most);

} // namespace umguard::tool

#endif
