// The notes and messages that several rules share.

#ifndef UMGUARD_RUNTIME_RULES_NOTES_H
#define UMGUARD_RUNTIME_RULES_NOTES_H

#include "runtime/rules/Observer.h"

#include <string>

namespace umguard {

StackNote allocationNote(const Allocation &A);
/// "kernel 'scale' queued on stream 2 by ...".
StackNote launchNote(const LaunchSite &Site);
/// "read at offset 8 by ...".
StackNote accessNote(const Allocation &A, const HostAccess &Use);
/// Adds the latest attach, if any, and the allocation.
void addAttachmentNotes(Violation &Seen, const Allocation &A);

/// Whether an argument or an operand of the latest work from `Site` lies in
/// `A`.
bool isGiven(const LaunchSite &Site, const Allocation &A);

/// Likewise, or whether stored pointers may lead it there.
bool mayReach(State &Now, const LaunchSite &Site, const Allocation &A);

/// "host reads" or "fwrite reads".
std::string subjectAndVerb(const HostAccess &Use);
/// "the host" or a stream, for memory that is not attached globally.
std::string describeAttachment(const Ownership &Model, const Allocation &A);

/// `Use` is the faulty line.
Violation useAfterFree(std::string Message, StackNote Use, const Allocation &A);
/// The CPU touches `A` while the work of `Site` is pending on stream `On`. `Id`
/// is `host-access-while-gpu-active` or `host-gpu-race`.
Violation conflict(Rule Id, const Allocation &A, const HostAccess &Use,
                   const LaunchSite &Site, Stream On);

} // namespace umguard

#endif
