// What an image of device code tells of its kernels, and the driver does not:
// where they can keep data of their own, and the PTX that they were made from.

#ifndef UMGUARD_RUNTIME_SUPPORT_DEVICECODE_H
#define UMGUARD_RUNTIME_SUPPORT_DEVICECODE_H

#include "runtime/support/Elf.h"

namespace umguard {

/// The fat binary inside nvcc's wrapper of one. Any other image is returned as
/// it is.
const char *unwrapDeviceCode(const char *Image);

struct DeviceStorage {
  /// The program's own variables that can hold a pointer.
  std::vector<DeviceVariable> Variables;
  /// Its kernels call `malloc` or `new`.
  bool UsesHeap = false;
};

/// Takes PTX, a cubin or a fat binary. Nothing if the image cannot be read, as
/// when it is compressed and the system lacks libzstd or liblz4. The driver's
/// loaders do not say how long an image is, so `Bytes` may be left out.
std::optional<DeviceStorage> storageOf(const char *Image,
                                       std::size_t Bytes = UINT32_MAX);

/// The part of the image that `ptxOf` needs. Empty for a cubin.
std::string_view partWithPtx(const char *Image, std::size_t Bytes = UINT32_MAX);

/// The PTX of the code that a device runs, such as one of architecture 86.
/// Empty if the image lacks it: that for another architecture may stem from
/// other source.
std::string ptxOf(const char *Image, unsigned Architecture,
                  std::size_t Bytes = UINT32_MAX);

} // namespace umguard

#endif
