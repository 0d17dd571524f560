// A map from small integers that copies in constant time.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_PERSISTENTMAP_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_PERSISTENTMAP_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <array>
#include <cstdint>

namespace umguard {

/// A radix tree whose copies share nodes until one of them changes. Comparing
/// two maps with a common ancestor costs as much as they differ, which is what
/// makes forking and joining states cheap. Every key starts with the value
/// `T()`.
template <typename T> class PersistentMap {
public:
  const T &get(std::uint32_t Key) const {
    const Node *N = fits(Key) ? Root.get() : nullptr;
    for (unsigned Level = Height; N && Level > 0; --Level)
      N = child(N, digit(Key, Level));
    return item(N, digit(Key, 0));
  }

  T &edit(std::uint32_t Key) {
    while (!fits(Key))
      grow();
    Link *Slot = &Root;
    for (unsigned Level = Height; Level > 0; --Level)
      Slot = &own<Branch>(*Slot).Items[digit(Key, Level)];
    return own<Leaf>(*Slot).Items[digit(Key, 0)];
  }

  /// Calls `Visit(Key, Mine, Theirs)` for each key whose values differ.
  template <typename Visitor>
  void forEachDifference(PersistentMap Other, Visitor Visit) const {
    PersistentMap Mine = *this;
    while (Mine.Height < Other.Height)
      Mine.grow();
    while (Other.Height < Mine.Height)
      Other.grow();
    compare(Mine.Root.get(), Other.Root.get(), Mine.Height, 0, Visit);
  }

  /// Calls `Visit(Key, Value)` for each value other than `T()`.
  template <typename Visitor> void forEach(Visitor Visit) const {
    forEachDifference(PersistentMap(), [&](std::uint32_t Key, const T &Mine,
                                           const T &) { Visit(Key, Mine); });
  }

private:
  static constexpr unsigned Bits = 3;
  static constexpr unsigned Fanout = 1U << Bits;

  struct Node : llvm::RefCountedBase<Node> {
    virtual ~Node() = default;
  };
  using Link = llvm::IntrusiveRefCntPtr<Node>;
  template <typename Item> struct NodeOf final : Node {
    std::array<Item, Fanout> Items = std::array<Item, Fanout>();
  };
  using Branch = NodeOf<Link>;
  using Leaf = NodeOf<T>;

  static unsigned digit(std::uint32_t Key, unsigned Level) {
    return (Key >> (Bits * Level)) & (Fanout - 1);
  }

  static const Node *child(const Node *N, unsigned Index) {
    return N ? static_cast<const Branch *>(N)->Items[Index].get() : nullptr;
  }

  static const T &item(const Node *N, unsigned Index) {
    return N ? static_cast<const Leaf *>(N)->Items[Index] : Absent;
  }

  template <typename Kind> static Kind &own(Link &Slot) {
    if (!Slot)
      Slot = new Kind();
    else if (Slot.useCount() > 1)
      Slot = new Kind(static_cast<const Kind &>(*Slot));
    return static_cast<Kind &>(*Slot);
  }

  template <typename Visitor>
  static void compare(const Node *A, const Node *B, unsigned Level,
                      std::uint32_t Prefix, Visitor &Visit) {
    if (A == B)
      return;
    for (unsigned I = 0; I < Fanout; ++I) {
      const std::uint32_t Key = (Prefix << Bits) | I;
      if (Level > 0)
        compare(child(A, I), child(B, I), Level - 1, Key, Visit);
      else if (!(item(A, I) == item(B, I)))
        Visit(Key, item(A, I), item(B, I));
    }
  }

  bool fits(std::uint64_t Key) const {
    return (Key >> (Bits * (Height + 1))) == 0;
  }

  void grow() {
    ++Height;
    if (!Root)
      return;
    Link Above;
    own<Branch>(Above).Items[0] = std::move(Root);
    Root = std::move(Above);
  }

  static inline const T Absent{};
  Link Root = nullptr;
  unsigned Height = 0;
};

} // namespace umguard

#endif
