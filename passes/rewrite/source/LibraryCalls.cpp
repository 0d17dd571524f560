#include "passes/rewrite/source/LibraryCalls.h"

#include "passes/libraries/Catalog.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace umguard::rewrite {

using libraries::Description;
using libraries::ThreadEffect;

const Description &describeFunction(llvm::StringRef Name) {
  static const Description NoEffects;
  thread_local llvm::StringMap<const Description *> Known;
  const auto [Entry, IsNew] = Known.try_emplace(Name);
  if (IsNew && !Name.empty())
    Entry->second = libraries::Catalog().find(Name);
  return Entry->second ? *Entry->second : NoEffects;
}

bool givesHint(const Description &Callee) {
  return Callee.Hints != libraries::Hint::None &&
         Callee.Hints != libraries::Hint::Attach;
}

bool queuesGpuWork(const Description &Callee) {
  return Callee.Launches || Callee.has(libraries::Role::Graph);
}

/// Such a call orders no memory, so its description does not say that it waits.
static bool waitsForInput(llvm::StringRef Name) {
  return llvm::is_contained({"accept", "epoll_wait", "flock", "getchar",
                             "pause", "poll", "ppoll", "pselect", "read",
                             "readv", "scanf", "select", "sigwait", "waitpid"},
                            Name) ||
         Name.contains_insensitive("recv") || Name.starts_with("MPI_");
}

ThreadEffect threadEffectOf(llvm::StringRef Class, llvm::StringRef Name) {
  if (Class.empty() && waitsForInput(Name))
    return ThreadEffect::Waits;
  if (Class.empty() && Name != "lock")
    return describeFunction(Name).Threads;
  if (Class != "weak_ptr" &&
      (Name.starts_with("lock") || Name.starts_with("try_lock")))
    return ThreadEffect::Locks;
  if (Name.starts_with("unlock"))
    return ThreadEffect::Unlocks;
  const bool Waits = Name.contains("wait") || Name.contains("acquire") ||
                     Name == "join" ||
                     (Name == "get" && Class.ends_with("future"));
  return Waits ? ThreadEffect::Waits : ThreadEffect::None;
}

bool isScopedLock(llvm::StringRef Class) {
  return llvm::is_contained(
      {"lock_guard", "scoped_lock", "shared_lock", "unique_lock"}, Class);
}

} // namespace umguard::rewrite
