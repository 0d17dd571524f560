// A profile as a table, as JSON and as a timeline.

#include "runtime/profile/Profile.h"

#include "common/report/Formats.h"
#include "common/report/JsonValues.h"
#include "runtime/stacks/Frames.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <nlohmann/json.hpp>

namespace umguard {
namespace {

using Row = ProfileSummary::Row;
using Cells = std::vector<std::string>;

constexpr std::size_t MaxTableRows = 25;
constexpr std::size_t LongestKernelName = 40;

std::uint64_t demand(const Traffic &T) {
  return T.DemandToGpu + T.DemandToHost;
}

std::uint64_t prefetched(const Traffic &T) {
  return T.PrefetchedToGpu + T.PrefetchedToHost;
}

Cells cells(std::string Name, std::string Amount, const Traffic &T) {
  return {std::move(Name),
          std::move(Amount),
          std::to_string(T.CpuFaults),
          formatByteSize(T.DemandToGpu + T.PrefetchedToGpu),
          formatByteSize(T.DemandToHost + T.PrefetchedToHost),
          formatByteSize(prefetched(T)),
          formatByteSize(demand(T))};
}

void addSection(std::vector<Cells> &Lines, const char *Title,
                const char *Amount, std::span<const Row> Rows) {
  Lines.push_back({Title, Amount, "CPU faults", "To GPU", "To host",
                   "Prefetched", "On demand*"});
  for (const Row &R : Rows.first(std::min(Rows.size(), MaxTableRows))) {
    const std::string Detail =
        R.Allocations > 1 ? "(" + std::to_string(R.Allocations) + " times)"
                          : R.Kernel.substr(0, LongestKernelName);
    Lines.push_back(cells(describePlace(R.Place) + " " + Detail,
                          R.Allocations ? formatByteSize(R.Bytes)
                                        : std::to_string(R.Sum.Launches),
                          R.Sum));
  }
  if (Rows.size() > MaxTableRows)
    Lines.push_back({std::to_string(Rows.size() - MaxTableRows) + " more"});
  Lines.emplace_back();
}

std::string align(const std::vector<Cells> &Lines) {
  std::vector<std::size_t> Widths(Lines[0].size());
  for (const Cells &Line : Lines)
    for (std::size_t I = 0; I < Line.size(); ++I)
      Widths[I] = std::max(Widths[I], Line[I].size());
  std::string Text;
  for (const Cells &Line : Lines) {
    for (std::size_t I = 0; I < Line.size(); ++I) {
      const std::string Padding(Widths[I] - Line[I].size(), ' ');
      Text += I == 0 ? Line[I] + Padding : "  " + Padding + Line[I];
    }
    Text += '\n';
  }
  return Text;
}

JsonValue trafficToJson(const Traffic &T) {
  return {{"launches", T.Launches},
          {"cpu_faults", T.CpuFaults},
          {"to_gpu_bytes", T.DemandToGpu + T.PrefetchedToGpu},
          {"to_host_bytes", T.DemandToHost + T.PrefetchedToHost},
          {"prefetched_bytes", prefetched(T)},
          {"prefetch_requested_bytes", T.PrefetchRequested},
          {"demand_bytes_upper_bound", demand(T)},
          {"demand_bytes_beside_prefetch", T.DemandBesidePrefetch},
          {"hint_calls", T.HintCalls}};
}

JsonValue rowsToJson(std::span<const Row> Rows) {
  JsonValue All = JsonValue::array();
  for (const Row &R : Rows) {
    JsonValue One{{"file", relativePath(R.Place.Loc.File, currentDirectory())},
                  {"line", R.Place.Loc.Line},
                  {"function", R.Place.Function}};
    if (R.Allocations) {
      One["count"] = R.Allocations;
      One["bytes"] = R.Bytes;
    } else {
      One["kernel"] = R.Kernel;
    }
    One.update(trafficToJson(R.Sum));
    All.push_back(std::move(One));
  }
  return All;
}

/// `Phase` is "X" for a span of time, "i" for an instant and "C" for a counter.
JsonValue traceEvent(const ProfileSummary::Event &E, int ProcessId,
                     std::string_view Name, std::string_view Phase,
                     JsonValue Arguments) {
  JsonValue Event{{"name", Name}, {"ph", Phase}, {"ts", E.BeginMicros}};
  if (Phase == "X")
    Event["dur"] = E.EndMicros - E.BeginMicros;
  Event["pid"] = ProcessId;
  Event["tid"] = E.Thread;
  Event["args"] = std::move(Arguments);
  return Event;
}

} // namespace

std::string formatProfileTable(const ProfileSummary &Summary) {
  std::vector<Cells> Lines;
  addSection(Lines, "Allocated at", "Size", Summary.Allocations);
  addSection(Lines, "Launched at", "Launches", Summary.Launches);
  Lines.push_back(cells("Total", "", Summary.Total));
  std::string Text =
      "umguard: profile: a model of the migration on a device that pages on "
      "demand\n\n" +
      align(Lines) +
      "\n* An upper bound: a kernel is taken to touch all of each allocation "
      "that its\n  arguments reach.\n";
  if (const std::uint64_t Beside = Summary.Total.DemandBesidePrefetch)
    Text += "  " + formatByteSize(Beside) +
            " of it lies beside a prefetched part of the same allocation.\n";
  return Text;
}

std::string formatProfileJson(const ProfileSummary &Summary) {
  return toIndentedText({{"version", 1},
                         {"total", trafficToJson(Summary.Total)},
                         {"allocations", rowsToJson(Summary.Allocations)},
                         {"launch_sites", rowsToJson(Summary.Launches)}});
}

std::string formatTimeline(const ProfileSummary &Summary, int ProcessId) {
  JsonValue Events = JsonValue::array();
  Traffic SoFar;
  for (const ProfileSummary::Event &E : Summary.Events) {
    JsonValue Arguments{{"place", describePlace(E.Place)}};
    Arguments.update(trafficToJson(E.Moved));
    Events.push_back(traceEvent(E, ProcessId, E.Name,
                                E.EndMicros > E.BeginMicros ? "X" : "i",
                                std::move(Arguments)));
    SoFar += E.Moved;
    if (demand(E.Moved) || prefetched(E.Moved))
      Events.push_back(traceEvent(E, ProcessId, "bytes moved", "C",
                                  {{"on demand (upper bound)", demand(SoFar)},
                                   {"prefetched", prefetched(SoFar)}}));
  }
  return toIndentedText(
      {{"traceEvents", std::move(Events)},
       {"otherData", {{"events_dropped", Summary.EventsDropped}}}});
}

} // namespace umguard
