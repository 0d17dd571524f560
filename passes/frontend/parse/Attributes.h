// The facts of the source that the frontend records in the IR and in the AST.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_ATTRIBUTES_H
#define UMGUARD_PASSES_FRONTEND_PARSE_ATTRIBUTES_H

#include <string_view>

namespace umguard {

/// String attributes that the frontend puts on host IR.
namespace attr {
/// On a function that is declared or defined in a system header, in the CUDA
/// toolkit, in one of our own headers or in `umguard/hints.h`.
inline constexpr std::string_view System = "umguard-system";
/// On a function that the compiler wrote, such as an implicit copy constructor.
inline constexpr std::string_view Implicit = "umguard-implicit";
/// On a kernel's host stub, defined or not. The value is the device-side name.
inline constexpr std::string_view Kernel = "umguard-kernel";
/// On each function of a file in which stream 0 is the per-thread stream.
inline constexpr std::string_view PerThreadStream = "umguard-per-thread";
/// On a function whose body was left out because it has errors.
inline constexpr std::string_view Skipped = "umguard-skipped";
/// On a `__managed__` variable. The value is the device-side name.
inline constexpr std::string_view ManagedVariable = "umguard-managed";
/// On the host's shadow of a `__device__` or `__constant__` variable. The
/// value is the device-side name.
inline constexpr std::string_view DeviceVariable = "umguard-device";
/// On a `__managed__` variable: where it is defined, as "line:column:path".
inline constexpr std::string_view DefinedAt = "umguard-defined-at";
/// On a function, unless the IR's arguments say as much:
/// "index,kind,name,type;" for each parameter in the source. The index is that
/// of its first argument in the IR, if it has any. The kind is "pointer",
/// "const" for a pointer to const, or empty.
inline constexpr std::string_view Parameters = "umguard-parameters";
/// On a call, in the user's code, of a virtual function or through a member of
/// a struct. The value names a declaration that stands for that member.
inline constexpr std::string_view Callee = "umguard-callee";
/// On a function of the user's that others are meant to call: a public method,
/// or one with C linkage or a declaration in a header.
inline constexpr std::string_view Interface = "umguard-interface";
/// On a method of the user's that overrides one of a system header.
inline constexpr std::string_view OverridesSystem = "umguard-overrides-system";
/// On a system function without a body. The value is the path of its header.
inline constexpr std::string_view Header = "umguard-header";
/// On such a function, if the text of that header speaks of CUDA.
inline constexpr std::string_view HeaderNamesCuda = "umguard-header-names-cuda";
} // namespace attr

/// Metadata on the user's access to a member of one of the user's own classes
/// or lambdas: a node that is the same for that class in every file. The IR's
/// types will not do, as linking merges those that have one layout.
inline constexpr std::string_view ClassMetadata = "umguard.class";

/// A constant array of the functions that the program may look up by name.
inline constexpr std::string_view LookedUpFunctions = "umguard.looked_up";

/// Named metadata on host IR, if the program includes the CUDA runtime: for
/// each field of `cudaDeviceProp`, a node `!{!"name", i64 offset}`.
inline constexpr std::string_view DevicePropMetadata = "umguard.device_prop";

/// The `annotate` attribute that marks a `__managed__` variable in the AST.
inline constexpr std::string_view ManagedAnnotation = "umguard.managed";

} // namespace umguard

#endif
