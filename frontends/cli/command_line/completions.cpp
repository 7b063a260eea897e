#include "frontends/cli/command_line/completions.hpp"

#include <fmt/format.h>

namespace mkfan {
namespace {

constexpr std::string_view bash_script = R"(_mkfan() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' word words=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in {names}) command=${{command:-$word}} ;; esac
  done
  # What is being typed: a path after KEY=, an option, an option's value, or an argument.
  case "$command $previous $current" in
    *' = '* | *' =') compopt -o default ;;
{cases}    *) words='{commands}' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _mkfan mkfan
)";

constexpr std::string_view zsh_script = R"(#compdef mkfan
_mkfan() {{
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a global=({global}
  ) commands=({commands}
  )
  _arguments -C $global '1: :->command' '*:: :->arguments' && return
  case $state:$line[1] in
    command:*) _describe command commands ;;
{cases}  esac
}}
if [[ $funcstack[1] == _mkfan ]]; then _mkfan "$@"; else compdef _mkfan mkfan; fi
)";

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    escaped.append(special.find(c) == std::string_view::npos ? "" : "\\").push_back(c);
  }
  return escaped;
}

/// For zsh and for fish, in both of which a backslash keeps these from being read.
std::string in_quotes(std::string_view text, bool is_fish) {
  return '"' + backslashed(text, is_fish ? "\\\"$" : "\\\"$`") + '"';
}

std::string choices_of(const option& declared) {
  return fmt::format("{}", fmt::join(declared.allowed, " "));
}

std::string bash_offer(const option& declared) {
  return declared.completes == path_kind::file     ? "compopt -o default"
         : declared.completes == path_kind::folder ? "compopt -o dirnames"
                                                   : "words='" + choices_of(declared) + "'";
}

/// `command` is a pattern.
std::string bash_values(const std::string& command, const option_list& options) {
  std::string cases;
  for (const option& each : options) {
    for (const std::string& name : {each.name, each.short_name}) {
      if (!name.empty() && !each.is_flag()) {
        cases += fmt::format("    {}' {} '*) {} ;;\n", command, name, bash_offer(each));
      }
    }
  }
  return cases;
}

std::string option_names(const option_list& options) {
  std::string names;
  for (const option& each : options) {
    names += each.is_positional() ? "" : each.name + " ";
  }
  return names;
}

std::string zsh_action(const option& declared) {
  if (declared.completes == path_kind::none) {
    return declared.allowed.empty() ? " " : "(" + choices_of(declared) + ")";
  }
  const bool has_key = declared.value_name.find('=') != std::string::npos;
  return declared.completes == path_kind::folder ? "_files -/"
         : has_key                               ? "{compset -P '*='; _files}"
                                                 : "_files";
}

std::string zsh_specs(const option_list& options) {
  std::string specs;
  for (const option& each : options) {
    const std::string value =
        each.is_flag() ? "" : ":" + backslashed(each.value_name, ":") + ":" + zsh_action(each);
    const std::string repeat = each.is_repeated ? "*" : "";
    if (each.is_positional()) {
      specs += " \\\n      " + in_quotes(repeat + value, false);
    }
    for (const std::string& name : {each.name, each.short_name}) {
      if (!name.empty()) {
        const std::string spec = fmt::format("{}{}[{}]{}", repeat, name, backslashed(each.help, "[]"), value);
        specs += " \\\n      " + in_quotes(spec, false);
      }
    }
  }
  return specs;
}

std::string fish_lines(const std::string& start, const option_list& options) {
  std::string lines;
  for (const option& each : options) {
    lines += start;
    lines += each.is_positional() ? "" : " -l " + each.name.substr(2) + " -d " + in_quotes(each.help, true);
    lines += each.short_name.empty() ? "" : " -s " + each.short_name.substr(1);
    lines += each.is_positional() || each.is_flag() ? "" : " -r";
    lines += each.completes == path_kind::file     ? " -F\n"
             : each.completes == path_kind::folder ? " -f -a '(__fish_complete_directories)'\n"
             : each.allowed.empty()                ? " -f\n"
                                                   : " -f -a '" + choices_of(each) + "'\n";
  }
  return lines;
}

}  // namespace

std::string bash_completions(const std::vector<command>& commands, const option_list& global) {
  const std::string shared = option_names(global) + "--help";
  std::vector<std::string> names;
  std::string cases = bash_values("*", global);
  for (const command& each : commands) {
    names.push_back(each.name);
    std::string argument = "words=''";
    for (const option& declared : each.options) {
      argument += declared.is_positional() ? "; " + bash_offer(declared) : "";
    }
    cases += bash_values(each.name, each.options);
    cases += fmt::format("    '{} '*' -'*) words='{}{}' ;;\n", each.name, option_names(each.options), shared);
    cases += fmt::format("    '{} '*) {} ;;\n", each.name, argument);
  }
  cases += fmt::format("    ' '*' -'*) words='{} --version' ;;\n", shared);
  return fmt::format(bash_script, fmt::arg("names", fmt::format("{}", fmt::join(names, " | "))),
                     fmt::arg("cases", cases),
                     fmt::arg("commands", fmt::format("{}", fmt::join(names, " "))));
}

std::string zsh_completions(const std::vector<command>& commands, const option_list& global) {
  std::string described;
  std::string cases;
  for (const command& each : commands) {
    described += "\n    " + in_quotes(each.name + ":" + each.summary, false);
    cases += fmt::format("    arguments:{}) _arguments $global{} ;;\n", each.name, zsh_specs(each.options));
  }
  return fmt::format(zsh_script, fmt::arg("global", "'--help[Print the help]'" + zsh_specs(global)),
                     fmt::arg("commands", described), fmt::arg("cases", cases));
}

std::string fish_completions(const std::vector<command>& commands, const option_list& global) {
  std::string script = "complete -c mkfan -f\ncomplete -c mkfan -s h -l help -d 'Print the help'\n" +
                       fish_lines("complete -c mkfan", global);
  for (const command& each : commands) {
    script += fmt::format("complete -c mkfan -n __fish_use_subcommand -a {} -d {}\n", each.name,
                          in_quotes(each.summary, true));
    script +=
        fish_lines("complete -c mkfan -n '__fish_seen_subcommand_from " + each.name + "'", each.options);
  }
  return script;
}

}  // namespace mkfan
