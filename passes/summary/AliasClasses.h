// Which pointers may lead to the same memory, found by unification.

#ifndef UMGUARD_PASSES_SUMMARY_ALIASCLASSES_H
#define UMGUARD_PASSES_SUMMARY_ALIASCLASSES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <deque>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

/// A class of places in memory that are not told apart.
using Place = std::uint32_t;

/// Steensgaard's analysis, with members. `p = q` makes the targets of the two
/// one class, and so also their members and what those point to. That takes
/// nearly linear time.
///
/// The elements of an array are one place, and so are a struct and its first
/// member. Any other member is a place of its own: two strings may share a
/// class without the structs that hold them sharing one.
class AliasClasses {
public:
  /// All that code out of view can reach. It is its own member and pointee.
  static constexpr Place Unseen = 1;

  Place create();
  /// The name that all places of the class now go by.
  Place find(Place P) const;
  void unify(Place A, Place B);

  /// These make the place if it is new.
  Place member(Place P, std::int64_t Offset);
  /// What a pointer that is stored at `P` leads to.
  Place pointee(Place P);

  /// A step back from a member, as in `container_of`, leads to each struct that
  /// has such a member. Returns whether that has merged any classes.
  bool linkContainers();

  /// `P` and all the members within it that have been named.
  std::vector<Place> partsOf(Place P) const;
  /// The classes of its members and its pointee, if `P` names a class.
  llvm::SmallVector<Place> successors(Place P) const;

  void addFunction(Place P, const llvm::Function &F) {
    editDetails(find(P)).Functions.push_back(&F);
  }
  /// The functions whose address is in the class.
  llvm::ArrayRef<const llvm::Function *> functions(Place P) const {
    return details(find(P)).Functions;
  }
  std::size_t size() const { return Nodes.size(); }

private:
  struct Node {
    /// 0 for the one that names the class.
    mutable Place Parent = 0;
    Place Pointee = 0;
    std::uint32_t Weight = 1;
    /// Indexes `AllDetails`. Most places have none, and share the first.
    std::uint32_t Detail = 0;
  };
  struct Details {
    llvm::SmallVector<std::pair<std::int64_t, Place>, 0> Members;
    llvm::SmallVector<const llvm::Function *, 0> Functions;
  };

  const Details &details(Place P) const { return AllDetails[Nodes[P].Detail]; }
  Details &editDetails(Place P);

  std::deque<Node> Nodes{2};
  std::deque<Details> AllDetails{1};
  /// Those of classes that have been absorbed, to be used again.
  llvm::SmallVector<std::uint32_t> SpareDetails;
};

} // namespace umguard

#endif
