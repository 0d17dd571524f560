// Copy on write.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_SHARED_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_SHARED_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <utility>

namespace umguard {

/// A value that copies share until one of them edits it.
template <typename T> class Shared {
public:
  Shared() = default;
  explicit Shared(T Initial) : Box(new Holder(std::move(Initial))) {}

  explicit operator bool() const { return Box != nullptr; }
  const T &operator*() const { return Box->Item; }
  const T *operator->() const { return &Box->Item; }
  T &edit() {
    if (Box.useCount() > 1)
      Box = new Holder(Box->Item);
    return Box->Item;
  }
  /// Identity, not equality.
  bool operator==(const Shared &Other) const { return Box == Other.Box; }

private:
  struct Holder : llvm::RefCountedBase<Holder> {
    explicit Holder(T Item) : Item(std::move(Item)) {}
    T Item;
  };
  llvm::IntrusiveRefCntPtr<Holder> Box;
};

} // namespace umguard

#endif
