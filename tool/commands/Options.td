// The options of every command, for LLVM's option parser.

include "llvm/Option/OptParser.td"

// The commands that take an option. Options.h gives each a bit.
def ForCheck : OptionVisibility;
def ForRewrite : OptionVisibility;
def ForInstrument : OptionVisibility;
def ForInit : OptionVisibility;
def ForWaits : OptionVisibility;

// A section of --help. They are printed in the order of their names.
class Section<string heading> : OptionGroup<NAME>, HelpText<heading>;
def section1_general : Section<"Options">;
def section2_input : Section<"Input">;
def section3_analysis : Section<"Analysis">;
def section4_filters : Section<"Filters">;
def section5_edits : Section<"Edits">;
def section6_output : Section<"Output">;
def section7_status : Section<"Exit status (0 clean, 1 findings, 2 failure)">;
def section8_instead : Section<"Instead of checking">;

// LLVM's tools accept a long option with one dash, so their users type that.
class Switch<string name, string help> : Flag<["--", "-"], name>, HelpText<help>;

// --name VALUE and --name=VALUE.
multiclass Long<string name, string placeholder, string help> {
  def NAME : Separate<["--", "-"], name>, MetaVarName<placeholder>, HelpText<help>;
  def NAME#_eq : Joined<["--", "-"], name#"=">, Alias<!cast<Option>(NAME)>;
}

// -n VALUE, -nVALUE and -n=VALUE.
multiclass Short<string name, string placeholder, string help> {
  def NAME : JoinedOrSeparate<["-"], name>, MetaVarName<placeholder>, HelpText<help>;
  def NAME#_eq : Joined<["-"], name#"=">, Alias<!cast<Option>(NAME)>;
}

def help : Switch<"help", "Print this text">, Group<section1_general>;
def h : Flag<["-"], "h">, Alias<help>;

let Group = section2_input in {
  let Visibility = [ForCheck, ForWaits, ForRewrite, ForInstrument, ForInit] in {
    defm database : Short<"p", "BUILD",
      "compile_commands.json, its directory, or a .sln or .vcxproj; may be repeated">;
    defm path_map : Long<"path-map", "FROM=TO",
      "The build's folder FROM is the folder TO here; may be repeated">;
    defm configuration : Long<"configuration", "NAME",
      "Of a Visual Studio project, such as Debug (default: Release|x64)">;
    defm exclude : Long<"exclude", "PATTERN", "Leave out these files or directories">;
    defm cuda_path : Long<"cuda-path", "DIR",
      "The CUDA toolkit; 'none' for umguard's own declarations">;
    defm jobs : Short<"j", "N", "Threads to use (default: one on each core)">;
    def no_cache : Switch<"no-cache", "Neither read nor write the cache">;
    defm color : Long<"color", "WHEN", "auto, always or never">;
    def quiet : Switch<"quiet", "Print no progress, notes or summary">;
  }
  let Visibility = [ForCheck, ForWaits, ForRewrite, ForInstrument] in {
    defm target : Long<"target", "NAME", "Only this CMake target; may be repeated">;
    defm config : Long<"config", "FILE",
      "Read this instead of the nearest .umguard.yaml; 'none' for no file">;
    defm extra_arg : Long<"extra-arg", "FLAG", "Add a compiler flag">;
    defm removed_arg : Long<"removed-arg", "FLAG", "Drop a flag of the compile database">;
  }
}

let Visibility = [ForCheck, ForWaits, ForRewrite, ForInit], Group = section3_analysis in
defm platform : Long<"platform", "LIST",
  "One or more of the platforms below (default: limited)">;

let Visibility = [ForCheck, ForWaits, ForRewrite], Group = section3_analysis in {
  defm checks : Long<"checks", "GLOBS",
    "Turn rules on, or off with '-', as in '-*,use-after-*'">;
  def strict : Switch<"strict", "Trust only the syncs that CUDA guarantees">;
  defm gpu_memory : Long<"gpu-memory", "SIZE",
    "Report oversubscription of a device of this size, such as 8G">;
  defm budget : Long<"budget", "N",
    "Instructions to interpret in each program; 'check --dump-config' shows the default">;
}

let Visibility = [ForCheck, ForRewrite, ForInstrument], Group = section6_output,
    HelpTextsForVariants = [HelpTextVariant<[ForRewrite, ForInstrument],
      "Write the sources, and the header that they need, to this directory">] in
defm output : Short<"o", "PATH", "Write the report to this file, and print it as text">;

let Visibility = [ForCheck, ForWaits] in {
  let Group = section3_analysis in
  defm time_limit : Long<"time-limit", "TIME",
    "Stop after this long, such as 90s or 10m, and report what is left as gaps">;

  let Group = section6_output,
      HelpTextsForVariants = [HelpTextVariant<[ForWaits], "text or json">] in
  defm format : Long<"format", "FORMAT", "text, html, json, sarif or github">;
}

def fail_on_incomplete : Switch<"fail-on-incomplete", 
  "Status 2 for any gap in the analysis that the baseline does not accept">,
  HelpTextForVariants<[ForRewrite], "Change nothing, with status 2, if the analysis has a gap">,
  Visibility<[ForCheck, ForRewrite]>, Group<section7_status>;

let Visibility = [ForCheck] in {
  let Group = section4_filters in {
    defm baseline : Long<"baseline", "FILE",
      "Hide the findings listed there; 'none' for no file">;
    defm write_baseline : Long<"write-baseline", "FILE",
      "Accept all present findings and gaps, and list them there">;
    defm header_filter : Long<"header-filter", "REGEX",
      "Report only in headers that match (default: all but system headers)">;
    defm line_filter : Long<"line-filter", "JSON",
      "Report only on these lines: [{\"name\":\"a.cu\",\"lines\":[[1,9]]}]">;
  }
  let Group = section6_output in {
    def statistics : Switch<"statistics", 
      "Count the findings of each rule, and name the functions that used the budget">;
    def no_fixes : Switch<"no-fixes", "Do not work out the syncs to suggest">;
    def fix : Switch<"fix", "Apply the repairs of 'rewrite', and report what is left">;
    def verbose : Switch<"verbose", "List every gap in the analysis">;
  }
  let Group = section7_status in {
    defm fail_on : Long<"fail-on", "SEVERITY",
      "The least that gives status 1: warning (default) or error">;
    defm warnings_as_errors : Long<"warnings-as-errors", "GLOBS",
      "Report these rules' warnings as errors">;
    def fail_on_stale : Switch<"fail-on-stale",
      "Status 1 for a NOLINT or baseline entry that hides nothing">;
    def exit_zero : Switch<"exit-zero", "Status 0 in place of 1">;
  }
  let Group = section8_instead in {
    def list_checks : Switch<"list-checks", "List the rules, and which are on">;
    def dump_config : Switch<"dump-config", "Print the settings in force">;
    def verify_config : Switch<"verify-config", "Only read the configuration">;
    def dump_ir : Switch<"dump-ir", "Print the IR that the analysis reads">;
  }
}

let Visibility = [ForRewrite] in {
  let Group = section5_edits in {
    defm passes : Long<"passes", "LIST",
      "Of attach, sync, pin, guard, prefetch and advise (the default), pin-large, "
      "discard and attach-hint, or the groups "
      "repairs and hints; +NAME and -NAME amend the default">;
    def explain : Switch<"explain", "List each edit and each refusal, with its cause">;
  }
  let Group = section6_output in {
    def diff : Switch<"diff", "Print a diff for 'git apply' (the default)">;
    def in_place : Switch<"in-place", "Edit the files, all of them or none">;
    defm export_fixes : Long<"export-fixes", "FILE",
      "Write the edits for clang-apply-replacements, and umguard/hints.h if they need it">;
  }
}

def workflow : Switch<"workflow", "Also write a GitHub workflow that gates pull requests">,
  Visibility<[ForInit]>, Group<section6_output>;
