// State that an observer keeps for each path, beside the interpreter's own.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_PATHFACTS_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_PATHFACTS_H

#include "passes/analysis/domain/Shared.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <memory>

namespace umguard {

/// The defaults of a fact. Derive from it, give the type an `operator==`, and
/// hide what should differ. Every path starts with a default-constructed fact.
struct PathFact {
  /// Paths on which the fact differs are not merged.
  static constexpr bool KeepsPathsApart = false;
  /// Each thread starts with a fresh one, which its parent never sees.
  static constexpr bool PerThread = false;
  /// Makes this hold on a path with the other fact too.
  void join(const PathFact &) {}

  bool operator==(const PathFact &) const = default;
};

/// One fact of each type that derives from `PathFact`. Copies share them.
class PathFacts {
public:
  template <typename Fact> const Fact &get() const {
    const Entry *Found = find(Kind::of<Fact>());
    return *static_cast<const Fact *>(Found ? Found->Item.get()
                                            : Kind::of<Fact>().Initial);
  }
  template <typename Fact> void set(Fact New) {
    if (!(New == get<Fact>()))
      put(Kind::of<Fact>(), std::make_shared<const Fact>(std::move(New)));
  }

  bool mayMergeWith(const PathFacts &Other) const;
  void join(const PathFacts &Other);
  /// Takes the facts that are kept per thread from `Other`.
  void takeThreadFacts(const PathFacts &Other);

private:
  using Erased = std::shared_ptr<const void>;

  /// What is known of a type of fact.
  struct Kind {
    const void *Initial;
    bool KeepsPathsApart;
    bool PerThread;
    bool (*Equal)(const void *, const void *);
    Erased (*Join)(const void *, const void *);

    template <typename Fact> static const Kind &of() {
      static const Fact Initial;
      static const Kind Traits{&Initial, Fact::KeepsPathsApart, Fact::PerThread,
                               [](const void *A, const void *B) {
                                 return *static_cast<const Fact *>(A) ==
                                        *static_cast<const Fact *>(B);
                               },
                               [](const void *A, const void *B) -> Erased {
                                 auto Both = std::make_shared<Fact>(
                                     *static_cast<const Fact *>(A));
                                 Both->join(*static_cast<const Fact *>(B));
                                 return Both;
                               }};
      return Traits;
    }
  };
  struct Entry {
    const Kind *Of;
    Erased Item;
  };
  using Entries = llvm::SmallVector<Entry, 4>;

  const Entry *find(const Kind &Of) const;
  void put(const Kind &Of, Erased Item);
  /// Calls `Visit(Kind, Mine, Theirs)` for each fact that differs.
  template <typename Visitor>
  void forEachDifference(const PathFacts &Other, Visitor Visit) const;

  /// A fact that is absent has its initial value.
  Shared<Entries> All;
};

} // namespace umguard

#endif
