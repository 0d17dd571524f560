// The parts of a report, in the format of the cache.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_ARCHIVEDREPORT_H
#define UMGUARD_PASSES_FRONTEND_PARSE_ARCHIVEDREPORT_H

#include "common/report/Report.h"
#include "passes/frontend/parse/Archive.h"

namespace umguard {

// An archive finds these through the namespace of the struct. They take it
// apart by position, so that a new member cannot be forgotten here.

void fields(auto &Archive, Location &At) {
  auto &[File, Line, Column] = At;
  Archive(File, Line, Column);
}

void fields(auto &Archive, StoryStep &Step) {
  auto &[Is, Label, Thread, Stream] = Step;
  Archive(Is, Label, Thread, Stream);
}

void fields(auto &Archive, Note &N) {
  auto &[Loc, Message, Step] = N;
  Archive(Loc, Message, Step);
}

void fields(auto &Archive, FixIt &Fix) {
  auto &[Begin, End, Text] = Fix;
  Archive(Begin, End, Text);
}

void fields(auto &Archive, Finding &F) {
  auto &[Id, Level, Loc, Message, Function, Notes, Platforms, Cause, Fixes,
         Step, Order, Leads] = F;
  Archive(Id, Level, Loc, Message, Function, Notes, Platforms, Cause, Fixes,
          Step, Order, Leads);
}

void fields(auto &Archive, Gap &G) {
  auto &[Loc, Reason, Kind, Notes] = G;
  Archive(Loc, Reason, Kind, Notes);
}

} // namespace umguard

#endif
