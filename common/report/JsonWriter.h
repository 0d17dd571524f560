// A streaming JSON writer for code that cannot depend on LLVM.

#ifndef UMGUARD_COMMON_REPORT_JSONWRITER_H
#define UMGUARD_COMMON_REPORT_JSONWRITER_H

#include <cstdint>
#include <string>
#include <string_view>

namespace umguard {

/// Appends indented JSON to a string. Any bytes make a valid string: those that
/// are not UTF-8 become U+FFFD.
///
///   JsonWriter J(Out);
///   J.object([&] { J.key("line").number(3); });
class JsonWriter {
public:
  explicit JsonWriter(std::string &Out) : Out(Out) {}

  /// Starts a member of an object. One value must follow.
  JsonWriter &key(std::string_view Name);

  void string(std::string_view Text);
  void number(std::uint64_t Value);
  void boolean(bool Value);

  template <typename Fn> void object(Fn WriteMembers) {
    open('{');
    WriteMembers();
    close('}');
  }

  template <typename Fn> void array(Fn WriteElements) {
    open('[');
    WriteElements();
    close(']');
  }

  /// An array with one object for each item.
  template <typename Range, typename Fn>
  void objects(const Range &Items, Fn WriteMembers) {
    array([&] {
      for (const auto &Item : Items)
        object([&] { WriteMembers(Item); });
    });
  }

  template <typename Range> void strings(const Range &Items) {
    array([&] {
      for (const auto &Item : Items)
        string(Item);
    });
  }

private:
  void beginValue();
  void newLine();
  void open(char Bracket);
  void close(char Bracket);

  std::string &Out;
  std::size_t Depth = 0;
  bool AfterKey = false;
  bool AfterValue = false;
};

} // namespace umguard

#endif
