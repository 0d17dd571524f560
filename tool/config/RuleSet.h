// Selections of rules by lists of globs, as in `-*,use-after-*`.

#ifndef UMGUARD_TOOL_CONFIG_RULESET_H
#define UMGUARD_TOOL_CONFIG_RULESET_H

#include "common/report/Rules.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <vector>

namespace umguard::tool {

class RuleSet {
public:
  static RuleSet defaults();
  /// The rules whose name `Glob` matches, with or without `umguard-` before it.
  static RuleSet matching(llvm::StringRef Glob);
  static RuleSet everything() { return matching("*"); }

  /// Adds what `Glob` matches, or removes it if `Glob` starts with `-`. Returns
  /// whether it matched any rule.
  bool apply(llvm::StringRef Glob);
  /// Applies globs between commas in order. One that matches no rule fails.
  llvm::Error applyList(llvm::StringRef Globs);

  void insert(Rule R) { Bits |= bit(R); }
  bool contains(Rule R) const { return (Bits & bit(R)) != 0; }
  bool containsAll(RuleSet Other) const { return (Other.Bits & ~Bits) == 0; }
  bool empty() const { return Bits == 0; }

  bool operator==(const RuleSet &) const = default;

private:
  static std::uint32_t bit(Rule R) { return 1U << static_cast<unsigned>(R); }

  std::uint32_t Bits = 0;
};

std::vector<llvm::StringRef> ruleNames();

} // namespace umguard::tool

#endif
