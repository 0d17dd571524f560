// Descriptions in YAML, for `llvm::yaml::IO`.

#ifndef UMGUARD_PASSES_LIBRARIES_SCHEMA_H
#define UMGUARD_PASSES_LIBRARIES_SCHEMA_H

#include "passes/libraries/Description.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/YAMLTraits.h"

namespace umguard::libraries {

/// Reads or writes the key `libraries` of the mapping that `Io` is in. Call it
/// from `MappingTraits::mapping`. The entries' locations point into the text
/// that `Io` reads.
void mapLibraries(llvm::yaml::IO &Io, std::vector<Description> &Entries);

/// Reads a document whose one key is `libraries`. The error gives the line.
llvm::Expected<std::vector<Description>> parseLibraries(llvm::StringRef Text);
/// The document that `parseLibraries` reads as `Entries`.
std::string printLibraries(llvm::ArrayRef<Description> Entries);

/// The keys whose value is a list of arguments.
inline constexpr std::pair<llvm::StringLiteral, Arguments Description::*>
    ArgumentLists[] = {
        {"cpu-reads", &Description::CpuReads},
        {"cpu-writes", &Description::CpuWrites},
        {"cpu-uses", &Description::CpuUses},
        {"cpu-reaches", &Description::CpuReaches},
        {"gpu-reads", &Description::GpuReads},
        {"gpu-writes", &Description::GpuWrites},
        {"gpu-uses", &Description::GpuUses},
        {"gpu-may-use", &Description::GpuMayUse},
        {"gpu-may-reach", &Description::GpuMayReach},
        {"scalar-reads", &Description::ScalarReads},
        {"scalar-writes", &Description::ScalarWrites},
        {"may-change", &Description::MayChange},
        {"kept-by", &Description::KeptBy},
};

/// As in "stream-argument".
llvm::StringRef keyOf(Role R);
/// As in "2", "1.." or "(cudaStream_t)".
std::string spell(const Argument &Picked);

} // namespace umguard::libraries

#endif
