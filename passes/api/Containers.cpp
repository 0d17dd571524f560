// The parts of libstdc++'s containers that are not in headers, or that are
// cheaper to model than to follow.

#include "passes/api/Effects.h"

#include "llvm/IR/InstrTypes.h"

namespace umguard::api {
namespace {

/// Loads and stores links, as the CPU does.
class Links {
public:
  explicit Links(Call &C) : C(C) {}

  Value get(const Value &Node, std::int64_t Link) {
    touch(Node, Link, /*Writes=*/false);
    const Value Found = C.Mem.loadAt(C.S, Node, Link);
    const llvm::SmallVector<Value, 4> Possible = C.S.Path.alternatives(Found);
    return Possible.size() == 1 ? Possible.front() : Found;
  }
  void set(const Value &Node, std::int64_t Link, const Value &To) {
    touch(Node, Link, /*Writes=*/true);
    C.Mem.storeAt(C.S, Node, Link, To);
    ++C.E.tally().PointerStores;
  }

private:
  void touch(const Value &Node, std::int64_t Link, bool Writes) {
    C.E.accesses().announce(C.S,
                            {C.math().add(Node, Link),
                             Value::constant(PointerSize), !Writes, Writes});
  }

  Call &C;
};

constexpr std::int64_t Next = 0;
constexpr std::int64_t Previous = 8;

// Trees are left unbalanced, which changes no result. The header's links are
// the root, the first node and the last. Only the header is red, which is 0.
constexpr std::int64_t Parent = 8;
constexpr std::int64_t Left = 16;
constexpr std::int64_t Right = 24;

Value isSame(Call &C, const Value &A, const Value &B) {
  return C.math().compare(llvm::CmpInst::ICMP_EQ, A, B);
}

/// Covers the header and all the nodes of the tree that holds `Node`.
Value anyNode(Call &C, const Value &Node) {
  Links L(C);
  llvm::SmallVector<Value, 8> Nodes;
  auto Add = [&](const Value &Link) {
    C.Values.forEachAddress(Link, [&](const Value &Address) {
      if (!llvm::is_contained(Nodes, Address) &&
          Nodes.size() <= most(Limit::Targets))
        Nodes.push_back(Address);
    });
  };
  Add(Node);
  for (std::size_t I = 0; I < Nodes.size(); ++I)
    for (std::int64_t Link : {Parent, Left, Right})
      Add(L.get(Value(Nodes[I]), Link));
  return C.math().anyOf(Nodes, Digest(C.Values.freshSymbol()));
}

/// The neighbour of `Node` on the side `Toward`. Undefined unless every link on
/// the way is known.
Value neighbour(Call &C, Value Node, std::int64_t Toward) {
  Links L(C);
  const std::int64_t Away = Left + Right - Toward;
  auto IsHeader = [&](const Value &N) {
    return C.Mem.load(C.S, N, 4).isNull();
  };
  if (!Node.isAddress())
    return {};
  if (IsHeader(Node))
    return L.get(Node, Away);
  const bool Descends = !L.get(Node, Toward).isNull();
  if (Descends)
    Node = L.get(Node, Toward);
  for (unsigned Step = 0; Step < most(Limit::TreeHeight) && Node.isAddress();
       ++Step) {
    const Value Further = L.get(Node, Descends ? Away : Parent);
    if (Descends && Further.isNull())
      return Node;
    if (!Descends && Further.isAddress()) {
      if (IsHeader(Further) || L.get(Further, Away) == Node)
        return Further;
      if (L.get(Further, Toward) != Node)
        break;
    }
    Node = Further;
  }
  return {};
}

void step(Call &C, std::int64_t Toward) {
  C.Result = C.math().map(C.at(0), [&](const Value &Node) {
    const Value Exact = neighbour(C, Node, Toward);
    return Exact.defined() ? Exact : anyNode(C, Node);
  });
}

} // namespace

/// Text of unknown length must not spill over the members after its string.
void handleWriteText(Call &C) {
  const bool Fills = !C.has(Role::Source);
  const Value Length =
      C.has(Role::Size) ? C.arg(Role::Size) : Value::constant(1);
  if (!Fills)
    C.read(1, Length);
  C.write(0, Length);
  C.Result = C.at(0);
  const Targets All = C.Mem.targets(C.S, C.at(0));
  const bool Known = C.S.Path.constant(Length) && !Fills;
  if (Known && llvm::none_of(All.Addresses, std::mem_fn(&Value::Symbol))) {
    C.Mem.copy(C.S, C.at(0), C.at(1), Length);
    return;
  }
  for (const Value &Text : All.Addresses)
    if (const std::optional<std::int64_t> Buffer = C.Mem.localBuffer(
            C.S, Text.Base, std::max(Text.Offset, C.S.Path.range(Text).low())))
      C.Mem.havoc(C.S, Value::address(Text.Base, *Buffer),
                  Memory::LocalCapacity);
    else
      C.Mem.havoc(C.S, Text);
}

/// Where a vector's storage is plain memory, moving it changes no verdict. So
/// it grows once, to a capacity that it never reaches. Elements that own CUDA's
/// memory are moved once before that, which shows if they share it with their
/// copies.
void handleGrowVector(Call &C) {
  const bool MovesOwners =
      C.Site && has(C.E.functions()[*C.Site->getFunction()].All, Traits::Frees);
  C.Result = MovesOwners && C.Mem.load(C.S, C.at(0)).isNull()
                 ? C.at(1)
                 : Value::constant(EndlessCapacity);
}

void handleListInsert(Call &C) {
  Links L(C);
  const Value Before = L.get(C.at(1), Previous);
  L.set(C.at(0), Next, C.at(1));
  L.set(C.at(0), Previous, Before);
  L.set(Before, Next, C.at(0));
  L.set(C.at(1), Previous, C.at(0));
}

void handleListErase(Call &C) {
  Links L(C);
  const Value After = L.get(C.at(0), Next);
  const Value Before = L.get(C.at(0), Previous);
  L.set(Before, Next, After);
  L.set(After, Previous, Before);
}

/// Moves the nodes from the second argument up to the third ahead of the first.
void handleListSplice(Call &C) {
  Links L(C);
  const Value Last = L.get(C.at(2), Previous);
  const Value Ahead = L.get(C.at(1), Previous);
  const Value Before = L.get(C.at(0), Previous);
  L.set(Ahead, Next, C.at(2));
  L.set(C.at(2), Previous, Ahead);
  L.set(Before, Next, C.at(1));
  L.set(C.at(1), Previous, Before);
  L.set(Last, Next, C.at(0));
  L.set(C.at(0), Previous, Last);
}

void handleTreeInsert(Call &C) {
  Links L(C);
  const Value Node = C.at(1);
  const Value Above = C.at(2);
  const Value Header = C.at(3);
  const Value Null = Value::constant(0);
  C.Mem.store(C.S, Node, Value::constant(1), 4);
  L.set(Node, Parent, Above);
  L.set(Node, Left, Null);
  L.set(Node, Right, Null);

  auto SetIf = [&](const Value &Condition, const Value &Holder,
                   std::int64_t Link) {
    if (C.S.Path.truth(Condition) != false)
      L.set(Holder, Link,
            C.math().select(Condition, Node, L.get(Holder, Link)));
  };
  const Value IsFirst = isSame(C, Above, Header);
  const Value OnLeft = C.at(0);
  const Value OnRight = isSame(C, OnLeft, Null);
  const Value BecomesLeast =
      C.math().select(OnLeft, isSame(C, Above, L.get(Header, Left)), Null);
  const Value BecomesMost =
      C.math().select(OnLeft, IsFirst, isSame(C, Above, L.get(Header, Right)));
  SetIf(OnLeft, Above, Left);
  SetIf(OnRight, Above, Right);
  SetIf(IsFirst, Header, Parent);
  SetIf(BecomesLeast, Header, Left);
  SetIf(BecomesMost, Header, Right);
}

/// The right subtree takes the node's place, and the left hangs below its
/// least.
void handleTreeErase(Call &C) {
  Links L(C);
  const Value Node = C.at(0);
  const Value Header = C.at(1);
  const Value After = neighbour(C, Node, Right);
  const Value Before = neighbour(C, Node, Left);
  C.Result = Node;
  if (!After.defined() || !Before.defined()) {
    const Value Any = anyNode(C, Node);
    for (std::int64_t Link : {Left, Right})
      L.set(Header, Link, Any);
    return;
  }
  const Value Above = L.get(Node, Parent);
  const Value Lesser = L.get(Node, Left);
  Value Heir = L.get(Node, Right);
  if (Heir.isNull()) {
    Heir = Lesser;
  } else {
    L.set(After, Left, Lesser);
    L.set(Lesser, Parent, After);
  }
  L.set(Heir, Parent, Above);
  L.set(Above,
        Above == Header              ? Parent
        : L.get(Above, Left) == Node ? Left
                                     : Right,
        Heir);
  if (L.get(Header, Left) == Node)
    L.set(Header, Left, After);
  if (L.get(Header, Right) == Node)
    L.set(Header, Right, Before);
}

void handleTreeNext(Call &C) { step(C, Right); }

void handleTreePrevious(Call &C) { step(C, Left); }

/// A hash table keeps its one bucket, so a lookup walks a list.
void handleNeedsRehash(Call &C) {
  C.Result = C.Values.pack({{0, 1, Value::constant(0)},
                            {PointerSize, PointerSize, Value::constant(0)}});
}

void handleBucketCount(Call &C) { C.Result = Value::constant(1); }

void handleHashBytes(Call &C) {
  constexpr std::int64_t Longest = most(Limit::ComparedLength);
  C.read(0, C.at(1));
  const std::int64_t Length = C.S.Path.constant(C.at(1)).value_or(Range::Max);
  const auto Text =
      Length <= Longest ? C.Mem.string(C.S, C.at(0), Length) : std::nullopt;
  C.Result = Text ? Value::constant(static_cast<std::int64_t>(
                        std::hash<std::string>()(*Text) >> 1))
                  : Value();
}

} // namespace umguard::api
