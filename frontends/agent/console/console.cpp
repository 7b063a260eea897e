#include "frontends/agent/console/console.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/files/atomic_file.hpp"
#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "frontends/agent/console/agent_tools.hpp"
#include "frontends/agent/console/interactive_run.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "machines/embedded.hpp"
#include "runtime/value/format.hpp"

namespace mkfan {
namespace {

/// A model chooses what to run, so no run goes on for long without a word from the user.
constexpr std::int64_t default_token_cap = 200'000;
constexpr std::size_t history_chars = 20'000;
constexpr std::size_t turns_shown_again = 3;

constexpr const char* console_help = R"(Say what you want done. A line that ends in \ goes on in the next.
  /machines     list the machines that can be run by name
  /draft        show the draft
  /save [PATH]  write the draft, by default to machines/NAME.mkl
  /new          start another conversation
  /quit         leave, as Ctrl-D does
Ctrl-C stops the work at hand.)";

run_options with_token_cap(run_options options) {
  if (!options.max_tokens) {
    options.max_tokens = default_token_cap;
  }
  return options;
}

loaded_machines load_agent(const std::string& path) {
  loaded_machines agent =
      path.empty()
          ? load_machines_from_source(std::string{console_machines().front().content}, "agent.mkl", false)
          : load_machines(path, false);
  agent.project_folder = std::filesystem::current_path();  // The config is the user's, wherever it is from.
  return agent;
}

/// A missing key is better found before the first message is typed.
std::string ready_provider(const run_options& options) {
  const runtime_config config = load_config(".", options.config);
  const routing routes = find_routing(config, options.provider);
  require_credentials(config, routes);
  const provider_config& provider = routes.providers.front();
  return provider.name +
         (provider.protocol == provider_protocol::sim ? " (simulated, so its choices mean nothing)" : "");
}

class console {
public:
  console(const console_options& options, terminal& term)
      : options_{with_token_cap(options.runs)},
        agent_{load_agent(options.agent)},
        provider_{ready_provider(options_)},
        workspace_{open_workspace(options_)},
        store_{open_store(options.store)},
        folder_{conversations_folder(options.store.local_folder(), workspace_.root())},
        talk_{options.continues ? latest_conversation(folder_) : new_conversation(folder_)},
        user_{term} {}

  void converse();

private:
  void greet();
  void answer(const std::string& message);
  [[nodiscard]] std::string run_agent(const std::string& message);
  void obey(const std::string& line);
  void save_draft(const machine_draft& draft, std::filesystem::path path);

  run_options options_;
  loaded_machines agent_;
  std::string provider_;
  file_tools workspace_;
  run_store store_;
  std::string folder_;
  conversation talk_;
  dialogue user_;
  bool leaving_ = false;
};

void console::converse() {
  greet();
  while (!leaving_) {
    const auto [how, text] = user_.read("> ");
    leaving_ = how == line_editor::line::kind::end;
    if (text.empty()) {
      continue;
    }
    user_.editor().remember(text);
    user_.start_work();
    const interrupts signals;
    try {
      text.starts_with('/') ? obey(text) : answer(text);
    } catch (const input_error& refusal) {
      for (const diagnostic& each : refusal.findings()) {
        user_.term().report(each);
      }
    } catch (const std::runtime_error& cause) {
      user_.term().report({.message = cause.what()});
    }
    leaving_ = leaving_ || interrupts::must_exit();
  }
}

void console::greet() {
  user_.say(fmt::format("mkfan console · provider {} · workspace {} · /help", provider_, workspace_.root()),
            style::dim);
  for (std::size_t index = 0; index < talk_.turns.size(); ++index) {
    const auto& [message, reply] = talk_.turns[index];
    user_.editor().remember(message);
    if (index + turns_shown_again >= talk_.turns.size()) {
      user_.say(fmt::format("> {}\n{}", message, reply), style::dim);
    }
  }
}

void console::answer(const std::string& message) {
  std::string reply = run_agent(message);
  talk_.turns.push_back({message, std::move(reply)});
  talk_.save();
}

std::string console::run_agent(const std::string& message) {
  launch_request request{agent_, options_};
  request.options.values = {{"message", message},
                            {"history", talk_.recent(history_chars)},
                            {"draft", talk_.draft ? talk_.draft->source : ""}};
  request.options.value_chars = 0;  // Each tool bounds its own answer, and a cut would lose the newest.
  run_reader reader = run_interactively(std::move(request), store_, user_,
                                        agent_tools{options_, store_, workspace_, user_, talk_.draft});
  const outcome ended = outcome_of(reader);
  if (ended.status != run_status::done) {
    user_.say(fmt::format("No answer: {} (run {})", ended.error, reader.id()),
              ended.status == run_status::halt ? style::red : style::yellow);
    return fmt::format("[no answer: {}]", ended.error);
  }
  std::string reply = format_value(ended.result, reader.content(), 0).text;
  user_.say(reply);
  return reply;
}

void console::obey(const std::string& line) {
  const std::string name = line.substr(0, line.find(' '));
  if (name == "/quit" || name == "/exit") {
    leaving_ = true;
  } else if (name == "/help") {
    user_.say(console_help);
  } else if (name == "/new") {
    talk_ = new_conversation(folder_);
    user_.note("a new conversation");
  } else if (name == "/machines") {
    for (const machine_file& file : list_machines().files) {
      user_.say(
          fmt::format("{} ({})", file.name, fmt::join(file.document["context"].entries().keys(), ", ")));
    }
  } else if (name != "/draft" && name != "/save") {
    user_.say(fmt::format("There is no {}; /help lists the commands.", name), style::red);
  } else if (!talk_.draft) {
    user_.say("There is no draft. Ask for a machine first.");
  } else if (name == "/draft") {
    user_.say(trim(talk_.draft->source));
  } else {
    save_draft(*talk_.draft, trim(std::string_view{line}.substr(name.size())));
  }
}

void console::save_draft(const machine_draft& draft, std::filesystem::path path) {
  // A model chose the name, so only a plain one may become a path.
  if (path.empty() && word_length(draft.name) == draft.name.size()) {
    path = "machines/" + draft.name + ".mkl";
  }
  if (path.extension() != ".mkl") {
    user_.say("Give a path that ends in .mkl: /save machines/NAME.mkl", style::red);
    return;
  }
  if (std::filesystem::exists(path) && !user_.confirm(path.string() + " exists. Replace it?")) {
    return;
  }
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  write_atomically(path, draft.source);
  user_.say("Saved " + path.string());
  talk_.turns.push_back({"/save", fmt::format("Saved the machine '{}' as {}", draft.name, path.string())});
  talk_.draft.reset();  // The file is the machine now, with whatever is changed in it.
  talk_.save();
}

}  // namespace

void run_console(const console_options& options, terminal& term) {
  console{options, term}.converse();
}

}  // namespace mkfan
