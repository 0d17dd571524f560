// The driver refuses an attach, and the memory stays as it was.

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/rules/support/Checker.h"

#include "llvm/IR/InstrTypes.h"

namespace umguard {
namespace {

class InvalidAttach final : public Checker {
public:
  using Checker::Checker;

  void onAttach(ObservedPath Path, const AttachCall &Attach) override {
    if (!Attach.Error)
      return checkLength(*Path, Attach);
    // A buffer is null when it is empty, which the program may rule out.
    if (Attach.Pointer.isNull() && !Stack.enclosing().Path.certain())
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

private:
  /// For a length or a size that is no constant.
  void checkLength(const State &S, const AttachCall &Attach) {
    PathCondition Given = S.Path;
    if (!Given.assumeTruth(Attach.Length, true))
      return;
    for (const DeviceUse &Use : Attach.Uses) {
      const Value Size = Mem.object(S, Use.Object).Size;
      if (Mem.kind(Use.Object) != ObjectKind::Managed || !Size.defined())
        continue;
      const Value IsWhole =
          Arithmetic(Mem.values(), Given)
              .compare(llvm::CmpInst::ICMP_EQ, Attach.Length, Size);
      if (const std::optional<Confidence> Trust =
              confidenceIn(Given, IsWhole, false))
        reportHere(
            {.Trust = *Trust & Confidence::mustIf(Use.SoleTarget),
             .Message = "this attach fails: " + std::string(PartialAttach),
             .Undecided = "whether the length of this attach is that of the "
                          "whole allocation could not be decided",
             .Notes = {allocationNote(Use.Object)}});
    }
  }
};

} // namespace

RuleDefinition defineInvalidAttach() {
  return RuleDefinition::of<InvalidAttach>();
}

} // namespace umguard
