// From the bitcode of files to one program.

#ifndef UMGUARD_PASSES_FRONTEND_LINK_LINKING_H
#define UMGUARD_PASSES_FRONTEND_LINK_LINKING_H

#include "passes/frontend/link/Planning.h"
#include "passes/frontend/link/Program.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <memory>

namespace umguard::frontend {

/// Fills the symbol lists of `Input`, without reading any function's body.
llvm::Error readSymbols(llvm::StringRef Bitcode, LinkInput &Input);

/// The bitcode of the device side of the unit with this index, or empty.
using DeviceBitcode = std::function<llvm::StringRef(std::size_t)>;

struct HostUnit {
  llvm::StringRef Bitcode;
  bool IsBorrowed = false;
};

/// All bitcode must outlive the program.
llvm::Expected<std::unique_ptr<Program>>
linkProgram(llvm::StringRef Name, llvm::ArrayRef<HostUnit> Units,
            DeviceBitcode GetDeviceBitcode);

} // namespace umguard::frontend

#endif
