// An object with virtual functions holds the address of a table that only the
// side which constructed it can use.

#include "passes/analysis/events/VirtualTables.h"
#include "passes/rules/support/Checker.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Value.h"

namespace umguard {
namespace {

class VirtualCallAcrossSides final : public Checker {
public:
  using Checker::Checker;

  bool needsFootprint(const State &S, const DeviceUse &Use,
                      const StreamSet &) const override {
    return holdsHostTable(Mem, S, Use.Object);
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (Work.Captured)
      return;
    for (const TableCall &Call : Work.What.TableCalls) {
      const auto [Table, Trust] = find(*Path, Call.Table, isHostTable);
      if (!Table.defined())
        continue;
      const Targets All = Mem.targets(*Path, Call.Object);
      const ObjectId Object =
          All.Addresses.empty() ? 0 : All.Addresses.front().Base;
      Claim New{.Trust = Trust & Call.Happens,
                .Message = quoted(Work.What.Name) +
                           " makes a virtual call on an object of " +
                           className(Table) + " that the host constructed"};
      if (Object && Mem.kind(Object) != ObjectKind::Global)
        New.Notes.push_back(allocationNote(Object));
      reportHere(std::move(New));
    }
  }

  void onTableLookup(ObservedPath Path, const TableLookup &Lookup) override {
    const auto [Table, Trust] = find(*Path, Lookup.Table, isDeviceTable);
    if (!Table.defined())
      return;
    const ObjectInfo &Maker = Mem.info(Table.Base);
    reportHere({.Trust = Trust,
                .Message = "host makes a virtual call on an object that " +
                           quoted(Maker.Name) + " constructed",
                .Notes = {note(Maker.Origin,
                               quoted(Maker.Name) + " is launched here")}});
  }

private:
  /// One of the `Tables` that is `Foreign`, and the confidence that it is used.
  std::pair<Value, Confidence> find(const State &S, const Value &Tables,
                                    bool (*Foreign)(const Memory &,
                                                    const Value &)) const {
    Value Found;
    Confidence Trust;
    for (const Value &One : S.Path.alternatives(Tables))
      if (Foreign(Mem, One))
        Found = One;
      else if (One.isAddress())
        Trust = Mem.values().info(Tables.Symbol).Trust;
    return {Found, Trust};
  }

  std::string className(const Value &Table) const {
    const std::string Name =
        llvm::demangle(Mem.declarationOf(Table)->getName());
    return quoted(llvm::StringRef(Name).split("vtable for ").second.str());
  }
};

} // namespace

RuleDefinition defineVirtualCallAcrossSides() {
  return RuleDefinition::of<VirtualCallAcrossSides>();
}

} // namespace umguard
