// The driver refuses an attach, and the memory stays as it was.

#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class InvalidAttach final : public Checker {
public:
  using Checker::Checker;

  void onAttach(ObservedPath Path, const AttachCall &Attach) override {
    // A buffer is null when it is empty, which the program may rule out.
    if (!Attach.Error ||
        (Attach.Pointer.isNull() && !Stack.enclosing().Path.certain()))
      return;
    Claim New{.Message = "this attach fails: " + std::string(*Attach.Error)};
    const Targets All = Mem.targets(*Path, Attach.Pointer);
    if (All.only() && Attach.Request.Memory != MemoryKind::Unknown) {
      const ObjectId Object = All.only()->Base;
      New.Notes.push_back(allocationNote(Object));
      if (const auto Size = Path->Path.constant(Mem.object(*Path, Object).Size);
          Size && Attach.Request.Length.value_or(0) != 0)
        New.Notes.back().Message +=
            ", with " + std::to_string(*Size) + " bytes";
    }
    reportHere(std::move(New));
  }
};

} // namespace

RuleDefinition defineInvalidAttach() {
  return RuleDefinition::of<InvalidAttach>();
}

} // namespace umguard
