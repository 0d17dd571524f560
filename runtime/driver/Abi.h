// The part of the CUDA driver's binary interface that the runtime uses, so that
// it builds without a toolkit. Layouts and values are those of 64-bit Linux.

#ifndef UMGUARD_RUNTIME_DRIVER_ABI_H
#define UMGUARD_RUNTIME_DRIVER_ABI_H

#include <cstddef>
#include <cstdint>

namespace umguard::cu {

/// The newest release whose entry points are described here.
inline constexpr int KnownVersion = 13020;

using Result = int;
inline constexpr Result Success = 0;
inline constexpr Result InvalidValue = 1;
inline constexpr Result OutOfMemory = 2;
inline constexpr Result NotInitialized = 3;
inline constexpr Result Deinitialized = 4;
inline constexpr Result NoDevice = 100;
inline constexpr Result InvalidDevice = 101;
inline constexpr Result InvalidContext = 201;
inline constexpr Result NotFound = 500;
inline constexpr Result NotReady = 600;
inline constexpr Result IllegalAddress = 700;
inline constexpr Result ContextDestroyed = 709;
inline constexpr Result NotPermitted = 800;
inline constexpr Result NotSupported = 801;

/// Whether the error means that the context can run no more work.
constexpr bool isContextLost(Result R) {
  switch (R) {
  case Deinitialized:
  case 214: // ECC_UNCORRECTABLE
  case 220: // NVLINK_UNCORRECTABLE
  case 226: // CONTAINED
  case IllegalAddress:
  case 702: // LAUNCH_TIMEOUT
  case 710: // ASSERT
  case 714: // HARDWARE_STACK_ERROR
  case 715: // ILLEGAL_INSTRUCTION
  case 716: // MISALIGNED_ADDRESS
  case 717: // INVALID_ADDRESS_SPACE
  case 718: // INVALID_PC
  case 719: // LAUNCH_FAILED
  case 721: // TENSOR_MEMORY_LEAK
  case 810: // MPS_CLIENT_TERMINATED
  case 911: // EXTERNAL_DEVICE
    return true;
  default:
    return false;
  }
}

using Pointer = std::uint64_t;
using Context = struct ContextTag *;
using StreamHandle = struct StreamTag *;
using Event = struct EventTag *;
/// A `CUfunction` or a `CUkernel`: launches accept both.
using KernelHandle = struct KernelTag *;
using Graph = struct GraphTag *;
using GraphExec = struct GraphExecTag *;
using GraphNode = struct GraphNodeTag *;
using Array = struct ArrayTag *;

inline constexpr std::uintptr_t LegacyStream = 1;
inline constexpr std::uintptr_t PerThreadStream = 2;
inline constexpr unsigned StreamNonBlocking = 1;
inline constexpr unsigned EventWithoutTiming = 2;
inline constexpr unsigned RegisterPortableAndMapped = 3;
inline constexpr std::uint64_t LookUpPerThread = 2;
inline constexpr int CaptureModeRelaxed = 2;

enum class DeviceAttribute : int {
  Integrated = 18,
  Major = 75,
  Minor = 76,
  ManagedMemory = 83,
  PageableAccess = 88,
  ConcurrentAccess = 89,
  HostPageTables = 100,
  DirectHostAccess = 101,
};

enum class PointerAttribute : int {
  OwningContext = 1,
  Type = 2,
  DevicePointer = 3,
  HostPointer = 4,
  SyncMemops = 6,
  BufferId = 7,
  IsManaged = 8,
  DeviceOrdinal = 9,
  RangeStart = 11,
  RangeSize = 12,
  Mapped = 13,
  Pool = 17,
};

enum class RangeAttribute : int {
  ReadMostly = 1,
  PreferredLocation,
  AccessedBy,
  LastPrefetchLocation,
  PreferredLocationType,
  PreferredLocationId,
  LastPrefetchLocationType,
  LastPrefetchLocationId,
};

enum class MemoryType : unsigned { Host = 1, Device, Opaque, Unified };
enum class AllocationType : int { Pinned = 1, Managed };
enum class LocationType : int { None, Device, Host, HostNuma, NearestHostNuma };

/// Device ordinals that stand for no GPU.
inline constexpr int CpuDevice = -1;
inline constexpr int NoSuchDevice = -2;

struct Location {
  LocationType Type;
  int Id;
};

struct AllocationProperties {
  AllocationType Type;
  int HandleTypes;
  Location Where;
  void *Win32Metadata;
  std::uint64_t Flags;
};

struct AccessDescriptor {
  Location Where;
  int Flags;
};
inline constexpr int AccessReadWrite = 3;

/// One side of a `CUDA_MEMCPY2D`.
struct Side2D {
  std::size_t X, Y;
  MemoryType Type;
  Pointer Host, Device;
  Array Opaque;
  std::size_t Pitch;
};

struct Copy2D {
  Side2D From, To;
  std::size_t Width, Height;
};

/// One side of a `CUDA_MEMCPY3D` or a `CUDA_MEMCPY3D_PEER`.
struct Side3D {
  std::size_t X, Y, Z, Level;
  MemoryType Type;
  Pointer Host, Device;
  Array Opaque;
  Context Peer;
  std::size_t Pitch, Height;
};

struct Copy3D {
  Side3D From, To;
  std::size_t Width, Height, Depth;
};

/// A `CUDA_MEMCPY3D_BATCH_OP`.
struct BatchCopy3D {
  struct Side {
    static constexpr int IsPointer = 1;
    int Type;
    Pointer At;
    std::size_t RowLength, LayerHeight;
    Location Hint;
  } From, To;
  std::size_t Width, Height, Depth;
  int AccessOrder;
  unsigned Flags;
};

/// The start of a `CUDA_RESOURCE_DESC`.
struct TextureResource {
  enum class Kind : int { Array, MipmappedArray, Linear, Pitched } Is;
  /// For the last two kinds.
  Pointer At;
};

struct LaunchConfig {
  unsigned Grid[3], Block[3], SharedBytes;
  StreamHandle Stream;
  void *Attributes;
  unsigned AttributeCount;
};

/// A `CUDA_LAUNCH_PARAMS`.
struct DeviceLaunch {
  KernelHandle Function;
  unsigned Grid[3], Block[3], SharedBytes;
  StreamHandle Stream;
  void **Arguments;
};

/// The key of the packed arguments in a launch's `extra` list.
inline constexpr std::uintptr_t ExtraBuffer = 1;

enum class NodeType : int {
  Kernel,
  Memcpy,
  Memset,
  Host,
  Child,
  Empty,
  WaitEvent,
  RecordEvent,
  SignalSemaphore,
  WaitSemaphore,
  MemoryOperations = 12,
  Conditional,
};

/// As before CUDA 12.
struct OldKernelNode {
  KernelHandle Function;
  unsigned Grid[3], Block[3], SharedBytes;
  void **Arguments, **Extra;
};

struct KernelNode : OldKernelNode {
  KernelHandle Kernel;
  Context Owner;
};

struct MemsetNode {
  Pointer To;
  std::size_t Pitch;
  unsigned Value, ElementSize;
  std::size_t Width, Height;
};

struct HostNode {
  void (*Function)(void *);
  void *Data;
};

/// A `CUgraphNodeParams`.
struct AnyNode {
  NodeType Type;
  int Reserved[3];
  union {
    long long Space[30];
    KernelNode Kernel;
    MemsetNode Memset;
    HostNode Host;
    Graph Child;
    Event RecordedOrAwaited;
    struct {
      int Flags, Reserved;
      Context Owner;
      Copy3D Copy;
    } Memcpy;
  };
};

static_assert(sizeof(Copy2D) == 128 && sizeof(Copy3D) == 200 &&
              sizeof(BatchCopy3D) == 112 && sizeof(AnyNode) == 256 &&
              sizeof(AllocationProperties) == 32);

} // namespace umguard::cu

#endif
