// Lists the launches that may use memory which a rule forbids them.

#ifndef UMGUARD_RUNTIME_RULES_OPENUSES_H
#define UMGUARD_RUNTIME_RULES_OPENUSES_H

#include "runtime/state/State.h"

namespace umguard {

/// Needs the runtime's lock.
class OpenUses {
public:
  /// `Memory` names what is forbidden, as in "freed memory".
  OpenUses(State &Now, Rule Id, const char *Memory)
      : Now(Now), Id(Id), Memory(Memory) {}

  /// `Word` points to such memory.
  void list(const LaunchSite &Site, const PointerArgument &Word);

  enum class Launches : std::uint8_t { This, ThisAndLater };
  /// They can get to memory that was not searched for such pointers.
  void listUnsearched(const LaunchSite &Site, Launches Which);

private:
  void add(const LaunchSite &Site, const Kernel *Code, const std::string &What);

  State &Now;
  const Rule Id;
  const char *const Memory;
};

} // namespace umguard

#endif
