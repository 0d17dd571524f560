// Which systems the sources are read for, given the platforms to check.

#ifndef UMGUARD_TOOL_COMMANDS_SYSTEMS_H
#define UMGUARD_TOOL_COMMANDS_SYSTEMS_H

#include "common/ownership/Platform.h"
#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Project.h"

#include "llvm/ADT/ArrayRef.h"

namespace umguard::tool {

/// Gives the commands the system of the first platform, unless the build names
/// one. Returns the variants that the other platforms need.
VariantChoice chooseSystems(llvm::ArrayRef<Platform> Platforms,
                            Project &Sources);

/// Whether this is the variant of its program to analyse for `Target`.
bool isMeantFor(const ProgramPlan &Plan, const Build &Compiled,
                const Platform &Target);

} // namespace umguard::tool

#endif
