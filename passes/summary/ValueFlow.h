// Follows where pointers come from, in the direction in which they are copied.

#ifndef UMGUARD_PASSES_SUMMARY_VALUEFLOW_H
#define UMGUARD_PASSES_SUMMARY_VALUEFLOW_H

#include "passes/summary/AliasClasses.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/BitmaskEnum.h"

#include <deque>

namespace umguard {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// The kinds of memory that a pointer may come from.
enum class Origins : std::uint8_t {
  None = 0,
  Managed = 1 << 0,
  /// The stack, the heap, or a variable of the host's.
  Pageable = 1 << 1,
  /// Device or pinned memory, or managed memory that may begin attached to the
  /// host.
  Other = 1 << 2,
  /// Code out of view made it.
  Unseen = 1 << 3,
  LLVM_MARK_AS_BITMASK_ENUM(Unseen)
};

/// Unification has no direction: a helper that takes both a managed and a stack
/// pointer puts the two in one class. This graph keeps the direction, so that
/// the helper's parameter may be either and the stack pointer stays what it is.
class ValueFlow {
public:
  /// A register, or what is stored in a class of places.
  struct Node {
    std::uint32_t Index : 31 = 0;
    std::uint32_t IsMemory : 1 = false;
  };

  Node createRegister() { return {Registers++, false}; }
  static Node contents(Place P) { return {P, true}; }
  void addEdge(Node From, Node To) { Edges.emplace_back(From, To); }
  void addSource(Node At, Origins From) { Sources.emplace_back(At, From); }

  /// Propagates the sources, once the classes are final. Returns the origins of
  /// each register.
  std::vector<Origins> solve(const AliasClasses &Classes) const;

  /// The edges in a form that can be followed, once the classes are final.
  class Search {
  public:
    Search(const ValueFlow &Flow, const AliasClasses &Classes);

    /// The registers and the classes that what is at `Start` may be copied to.
    std::pair<llvm::BitVector, llvm::BitVector> from(Node Start) const;

  private:
    friend ValueFlow;

    std::uint32_t indexOf(Node N) const {
      return N.IsMemory ? Registers + Classes.find(N.Index) : N.Index;
    }

    llvm::ArrayRef<std::uint32_t> successorsOf(std::uint32_t At) const {
      return llvm::ArrayRef(Successors)
          .slice(Starts[At], Starts[At + 1] - Starts[At]);
    }

    const AliasClasses &Classes;
    std::uint32_t Registers;
    /// Those of all nodes in a row, and where each node's begin.
    std::vector<std::uint32_t> Successors, Starts;
  };

private:
  std::uint32_t Registers = 0;
  std::deque<std::pair<Node, Node>> Edges;
  std::vector<std::pair<Node, Origins>> Sources;
};

} // namespace umguard

#endif
