// The one file that includes CLI11, which is slow to compile.
#include "frontends/cli/command_line/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "frontends/cli/command_line/program.hpp"

namespace mkfan {
namespace {

constexpr std::size_t help_column = 34;

CLI::Option* add_option(CLI::App& app, const option& declared) {
  const std::string names =
      declared.short_name.empty() ? declared.name : declared.short_name + "," + declared.name;
  if (declared.is_flag()) {
    // `--flag=false` turns off what a run remembers. The callback comes after `each`, and only if it is true.
    return app.add_flag_callback(names, [&declared] { declared.store(declared, "true"); })
        ->each([&declared](const std::string&) { declared.store(declared, "false"); });
  }
  const CLI::callback_t store_each = [&declared](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      declared.store(declared, text);
    }
    return true;
  };
  CLI::Option* added = app.add_option(declared.is_positional() ? declared.value_name : names, store_each);
  // An option takes one value each time that it is named, so that `--set a=1 FILE` leaves FILE alone.
  added->allow_extra_args(declared.is_positional() && declared.is_repeated);
  return added->multi_option_policy(declared.is_repeated ? CLI::MultiOptionPolicy::TakeAll
                                                         : CLI::MultiOptionPolicy::TakeLast);
}

void add_options(CLI::App& app, const option_list& options) {
  for (const option& declared : options) {
    const bool shows_value = !declared.is_positional() || !declared.allowed.empty();
    add_option(app, declared)
        ->description(declared.full_help())
        ->option_text(shows_value && !declared.is_flag() ? declared.value_text() : " ")
        ->group(declared.group)
        ->envname(declared.variable)
        ->required(declared.is_required);
  }
}

std::string footer_of(const command& declared) {
  std::string text = "Examples:\n";
  for (const std::string& example : declared.examples) {
    text += "  " + example + "\n";
  }
  return text + "\n'mkfan --help' lists the options that every command takes.";
}

void add_commands(CLI::App& app, const std::vector<command>& commands,
                  const std::vector<std::string>& arguments) {
  for (const command& declared : commands) {
    CLI::App* added = app.add_subcommand(declared.name, declared.summary)->group("Commands");
    // Options take time to add, and only those of a command that is named can be needed.
    if (std::find(arguments.begin(), arguments.end(), declared.name) != arguments.end()) {
      add_options(*added->footer(footer_of(declared)), declared.options);
    }
  }
}

const command* chosen_command(const CLI::App& app, const std::vector<command>& commands) {
  const auto found = std::find_if(commands.begin(), commands.end(),
                                  [&](const command& each) { return app.got_subcommand(each.name); });
  return found == commands.end() ? nullptr : &*found;
}

std::vector<std::string> known_words(const std::vector<command>& commands, const option_list& global,
                                     const command* chosen) {
  std::vector<std::string> words;
  const auto collect = [&](const auto& named) {
    for (const auto& each : named) {
      words.push_back(each.name);
    }
  };
  collect(global);
  chosen != nullptr ? collect(chosen->options) : collect(commands);
  return words;
}

/// An unknown word comes first, since a mistyped option is often why something else is missing.
diagnostic explain(const CLI::App& app, const CLI::ParseError& error, const std::vector<command>& commands,
                   const option_list& global) {
  const command* chosen = chosen_command(app, commands);
  diagnostic finding{.code = "bad-usage",
                     .message = error.what(),
                     .remedy = "see 'mkfan " + (chosen != nullptr ? chosen->name + " " : "") + "--help'"};
  std::vector<std::string> unknown = app.remaining(true);
  std::erase(unknown, "--");
  if (unknown.empty()) {
    return finding;
  }
  const bool is_option = unknown.front().starts_with('-');
  const std::string word = is_option ? split(unknown.front(), '=').front() : unknown.front();
  const char* kind = chosen != nullptr ? "unexpected argument" : "unknown command";
  finding.message = std::string{is_option ? "unknown option" : kind} + " '" + word + "'";
  const auto takes_it = [&](const command& each) {
    return std::any_of(each.options.begin(), each.options.end(),
                       [&](const option& known) { return known.name == word; });
  };
  if (is_option && chosen != nullptr && takes_it(*chosen)) {
    finding.message = "'" + word + "' stands before its command";
    finding.remedy = "put it after '" + chosen->name + "'";
  } else if (is_option && chosen != nullptr && std::ranges::any_of(commands, takes_it)) {
    finding.message += " for '" + chosen->name + "'";  // It is no slip of the keys.
  } else if (const auto nearest = nearest_name(word, known_words(commands, global, chosen))) {
    finding.remedy = "did you mean '" + *nearest + "'?";
  }
  return finding;
}

}  // namespace

invocation parse_arguments(const std::vector<command>& commands, const option_list& global,
                           std::vector<std::string> arguments) {
  CLI::App app{std::string{program_summary}, "mkfan"};
  app.get_formatter()->column_width(help_column);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "mkfan " + std::string{program_version()}, "Print the version");
  app.fallthrough()->require_subcommand(0, 1);
  add_options(app, global);
  add_commands(app, commands, arguments);
  app.require_subcommand(1)->footer("'mkfan COMMAND --help' shows a command's options and examples.");

  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  std::reverse(arguments.begin(), arguments.end());  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::CallForVersion& version) {
    return {.text = std::string{version.what()} + "\n"};
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    throw input_error{explain(app, error, commands, global)};
  }
  return {.chosen = chosen_command(app, commands)};
}

}  // namespace mkfan
