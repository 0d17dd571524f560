// A profile as a table, as JSON and as a timeline.

#include "runtime/profile/Profile.h"

#include "common/report/Formats.h"
#include "common/report/JsonWriter.h"
#include "runtime/report/Reporter.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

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

void writeTraffic(JsonWriter &J, const Traffic &T) {
  J.key("launches").number(T.Launches);
  J.key("cpu_faults").number(T.CpuFaults);
  J.key("to_gpu_bytes").number(T.DemandToGpu + T.PrefetchedToGpu);
  J.key("to_host_bytes").number(T.DemandToHost + T.PrefetchedToHost);
  J.key("prefetched_bytes").number(prefetched(T));
  J.key("prefetch_requested_bytes").number(T.PrefetchRequested);
  J.key("demand_bytes_upper_bound").number(demand(T));
  J.key("demand_bytes_beside_prefetch").number(T.DemandBesidePrefetch);
  J.key("hint_calls").number(T.HintCalls);
}

void writeRow(JsonWriter &J, const Row &R) {
  J.key("file").string(relativePath(R.Place.Loc.File, currentDirectory()));
  J.key("line").number(R.Place.Loc.Line);
  J.key("function").string(R.Place.Function);
  if (R.Allocations) {
    J.key("count").number(R.Allocations);
    J.key("bytes").number(R.Bytes);
  } else {
    J.key("kernel").string(R.Kernel);
  }
  writeTraffic(J, R.Sum);
}

void writeEvent(JsonWriter &J, const ProfileSummary::Event &E, int ProcessId,
                const char *Name, const char *Phase,
                FunctionRef<void()> WriteArguments) {
  J.object([&] {
    J.key("name").string(Name);
    J.key("ph").string(Phase);
    J.key("ts").number(E.BeginMicros);
    if (*Phase == 'X')
      J.key("dur").number(E.EndMicros - E.BeginMicros);
    J.key("pid").number(ProcessId);
    J.key("tid").number(E.Thread);
    J.key("args").object(WriteArguments);
  });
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
  std::string Text;
  JsonWriter J(Text);
  auto Write = [&](const Row &R) { writeRow(J, R); };
  J.object([&] {
    J.key("version").number(1);
    J.key("total").object([&] { writeTraffic(J, Summary.Total); });
    J.key("allocations").objects(Summary.Allocations, Write);
    J.key("launch_sites").objects(Summary.Launches, Write);
  });
  return Text + "\n";
}

std::string formatTimeline(const ProfileSummary &Summary, int ProcessId) {
  std::string Text;
  JsonWriter J(Text);
  Traffic SoFar;
  auto WriteEvents = [&] {
    for (const ProfileSummary::Event &E : Summary.Events) {
      writeEvent(J, E, ProcessId, E.Name.c_str(),
                 E.EndMicros > E.BeginMicros ? "X" : "i", [&] {
                   J.key("place").string(describePlace(E.Place));
                   writeTraffic(J, E.Moved);
                 });
      SoFar += E.Moved;
      if (demand(E.Moved) || prefetched(E.Moved))
        writeEvent(J, E, ProcessId, "bytes moved", "C", [&] {
          J.key("on demand (upper bound)").number(demand(SoFar));
          J.key("prefetched").number(prefetched(SoFar));
        });
    }
  };
  J.object([&] {
    J.key("traceEvents").array(WriteEvents);
    J.key("otherData").object([&] {
      J.key("events_dropped").number(Summary.EventsDropped);
    });
  });
  return Text + "\n";
}

} // namespace umguard
