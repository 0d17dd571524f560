#include "runtime/rules/Notes.h"

#include "runtime/support/Text.h"

#include <algorithm>

namespace umguard {

StackNote allocationNote(const Allocation &A) {
  return note(formatByteSize(A.Bytes.size()) + " of managed memory allocated" +
                  (A.Memory.Initial == AttachKind::Host ? " for the host" : ""),
              A.Allocated, {StoryStep::Allocation, "allocate"});
}

static StackNote queuedNote(const LaunchSite &Site, Stream On) {
  const std::string Where = Handles::describe(On.Id);
  return note(Site.What + " queued on " + Where, Site.From,
              {.Is = StoryStep::Work, .Label = Site.What, .Stream = Where});
}

StackNote launchNote(const LaunchSite &Site) {
  return queuedNote(Site, Site.On);
}

bool isGiven(const LaunchSite &Site, const Allocation &A) {
  auto Names = [&](const PointerArgument &Word) {
    return A.Bytes.contains(Word.Value);
  };
  auto Uses = [&](const MemoryAccess &T) { return T.Bytes.overlaps(A.Bytes); };
  return std::ranges::any_of(Site.Arguments, Names) ||
         std::ranges::any_of(Site.Accesses, Uses);
}

bool mayReach(State &Now, const LaunchSite &Site, const Allocation &A) {
  if (isGiven(Site, A))
    return true;
  const Reach Found = Now.Stored.follow(Site, Look::IfIdle);
  return Found.Unread || Found.leavesOpen(A.Memory.Id) ||
         Found.Certain.contains(A.Memory.Id);
}

std::string subjectAndVerb(const HostAccess &Use) {
  return std::string(Use.By ? Use.By : "host") +
         (Use.Write ? " writes" : " reads");
}

StackNote accessNote(const Allocation &A, const HostAccess &Use) {
  return note((Use.Write ? "write at offset " : "read at offset ") +
                  std::to_string(Use.Bytes.Begin - A.Bytes.Begin) +
                  (InHostFunction ? " in a host function," : ""),
              {Use.stack(), threadId()},
              {StoryStep::Access, Use.Write ? "write" : "read"});
}

std::string describeAttachment(const Ownership &Model, const Allocation &A) {
  const Attachment To = Model.attachment(A.Memory);
  return To.Kind == AttachKind::Host ? "the host" : Handles::describe(To.Owner);
}

void addAttachmentNotes(Violation &Seen, const Allocation &A) {
  if (A.Attached)
    Seen.Notes.push_back(
        note("last attached", A.Attached, {StoryStep::Change, "attach"}));
  Seen.Notes.push_back(allocationNote(A));
}

Violation useAfterFree(std::string Message, StackNote Use,
                       const Allocation &A) {
  return {Rule::UseAfterFree,
          std::move(Message),
          {std::move(Use), note("freed", A.Freed, {StoryStep::Change, "free"}),
           allocationNote(A)}};
}

Violation conflict(Rule Id, const Allocation &A, const HostAccess &Use,
                   const LaunchSite &Site, Stream On) {
  StackNote Pending = queuedNote(Site, On);
  Pending.Text += ", and not waited for";
  Violation Seen{Id,
                 subjectAndVerb(Use) + " managed memory ",
                 {accessNote(A, Use), std::move(Pending)}};
  addAttachmentNotes(Seen, A);
  Seen.Proven = !Site.DoneByCustom;
  if (Site.DoneByCustom)
    Seen.Notes.push_back({"some drivers finish it before they return, but CUDA "
                          "does not promise that"});
  if (Id == Rule::HostGpuRace) {
    Seen.Message += "that " + Site.What + " is still using";
    return Seen;
  }
  Seen.Message += "while " + Site.What + " may be running";
  if (!isGiven(Site, A))
    Seen.Notes.push_back(
        {"the work was not given this allocation, but without concurrent "
         "access it owns all memory attached globally or to its stream"});
  return Seen;
}

} // namespace umguard
