// The little that the runtime needs to know about a binary.

#ifndef UMGUARD_RUNTIME_SUPPORT_ELF_H
#define UMGUARD_RUNTIME_SUPPORT_ELF_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace umguard {

struct ElfFacts {
  /// It names a dynamic loader, and so honours `LD_PRELOAD`.
  bool Dynamic = false;
  /// nvcc compiled a `__managed__` variable into it.
  bool ManagedVariables = false;
};

/// Nothing if the file is unreadable, or is not 64-bit ELF.
std::optional<ElfFacts> inspectElf(const std::string &Path);

/// Whether PTX or a cubin defines a managed variable. A fat binary may be
/// compressed, and is not searched. The driver's loaders do not say how long an
/// image is, so `Bytes` may be left out.
bool deviceCodeHasManagedVariables(const char *Image,
                                   std::size_t Bytes = UINT32_MAX);

/// A `__device__` or `__constant__` variable.
struct DeviceVariable {
  std::string Name;
  bool Constant = false;

  bool operator==(const DeviceVariable &) const = default;
};

/// Those that have the size of one or more pointers. Nothing if the image is no
/// cubin.
std::optional<std::vector<DeviceVariable>>
cubinVariables(std::string_view Image);

bool importsFunction(std::string_view Image, std::string_view Name);

/// Why `Binary` is not run, and what to do about it.
std::string managedVariablesRefusal(std::string_view Binary);

} // namespace umguard

#endif
