// The PTX of a module, whose functions are parsed when they are first needed.

#ifndef UMGUARD_RUNTIME_PTX_MODULE_H
#define UMGUARD_RUNTIME_PTX_MODULE_H

#include "runtime/ptx/Function.h"

#include <string>
#include <unordered_map>

namespace umguard::ptx {

/// The caller serialises all use.
class Module {
public:
  explicit Module(std::string Ptx);
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;

  /// Null if the module has no body for it, or one that cannot be read.
  const Function *find(std::string_view Symbol);

private:
  const std::string Text;
  std::unordered_map<std::string_view, std::string_view> Unparsed;
  std::unordered_map<std::string_view, Function> Parsed;
};

} // namespace umguard::ptx

#endif
