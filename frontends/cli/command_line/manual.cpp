#include "frontends/cli/command_line/manual.hpp"

#include <fmt/format.h>

#include "frontends/cli/command_line/program.hpp"

namespace mkfan {
namespace {

constexpr std::string_view page = R"(.TH MKFAN 1 "" "mkfan {version}" "User Commands"
.nh
.ad l
.SH NAME
mkfan \- {summary}
.SH SYNOPSIS
.B mkfan
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
.B mkfan
runs mklang machines, which are state machines in YAML whose states call a language model.
Every reply is stored, so a stopped run goes on without paying for it again.
Results go to standard output, as text on a terminal and as JSON in a pipe.
Progress, warnings and logs go to standard error.
.SH OPTIONS
Every command takes these.
{global}.SH COMMANDS
{commands}.SH EXIT STATUS
.IP 0
Done.
.IP 1
The run halted, or a check failed.
.IP 2
Bad usage or input; nothing was spent.
.IP 3
The run is suspended.
.IP 4
Done, with a failed branch and no \-\-max\-failures.
.IP 130
Interrupted.
.SH SEE ALSO
The guides in
.I share/doc/mkfan
and the example machines in
.IR share/mkfan/examples ,
under the prefix that mkfan is installed in.
)";

/// Text that roff prints as it is, with hyphens and quotes that can be pasted into a shell.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string{c};
  }
  return escaped;
}

std::string entries(const option_list& options) {
  std::string text;
  for (const option& each : options) {
    const std::string names = each.short_name.empty() ? each.name : each.short_name + ", " + each.name;
    const char* gap = each.is_positional() || each.is_flag() ? "" : " ";
    text += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(names), gap, roff(each.value_text()),
                        roff(each.full_help()));
  }
  return text;
}

std::string section(const command& declared) {
  std::string usage = "mkfan " + declared.name;
  for (const option& each : declared.options) {
    if (each.is_positional()) {
      const std::string word = each.value_name + (each.is_repeated ? "..." : "");
      usage += each.is_required ? " " + word : " [" + word + "]";
    }
  }
  std::string text = fmt::format(".SS {}\n{}.\n{}.PP\n.EX\n", roff(usage), roff(declared.summary),
                                 entries(declared.options));
  for (const std::string& example : declared.examples) {
    text += roff(example) + "\n";
  }
  return text + ".EE\n";
}

}  // namespace

std::string man_page(const std::vector<command>& commands, const option_list& global) {
  std::string sections;
  for (const command& each : commands) {
    sections += section(each);
  }
  return fmt::format(page, fmt::arg("version", program_version()), fmt::arg("summary", program_summary),
                     fmt::arg("global", entries(global)), fmt::arg("commands", sections));
}

}  // namespace mkfan
