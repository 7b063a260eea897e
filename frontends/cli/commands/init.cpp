#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/files/atomic_file.hpp"
#include "base/text.hpp"
#include "client/project/machines.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "machines/embedded.hpp"
#include "workers/config/config.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

struct init_arguments {
  std::optional<std::string> folder;
  bool user = false;
};

struct project_layout {
  fs::path config;
  fs::path keys;
  fs::path machines;
};

struct starter_file {
  fs::path path;
  std::string content;
  mode_t mode = 0666;
};

project_layout choose_layout(const init_arguments& args) {
  if (!args.user) {
    const fs::path root = args.folder.value_or("");
    return {root / "config/runtime.yaml", root / ".env", root / "machines"};
  }
  if (args.folder) {
    throw input_error{diagnostic{.code = "bad-usage",
                                 .message = "--user and --dir name two different places",
                                 .remedy = "give one of them"}};
  }
  const fs::path config_folder = user_config_folder();
  return {config_folder / "runtime.yaml", config_folder / ".env", user_machines_folder()};
}

/// An empty line for each key that the default config names.
std::string keys_text() {
  std::string text =
      "# The keys of the providers in runtime.yaml. Keep this file out of version control.\n"
      "# A variable that is set in the environment wins.\n";
  const value config = parse_yaml(default_config_text(), "runtime.yaml").root;
  for (const auto& [name, provider] : config["providers"].entries()) {
    if (const std::string* variable = provider["api_key_env"].if_string()) {
      text += *variable + "=\n";
    }
  }
  return text + "\n# For the search tool.\nTAVILY_API_KEY=\n";
}

std::vector<starter_file> starter_files(const project_layout& layout) {
  std::vector<starter_file> files{{layout.config, std::string{default_config_text()}},
                                  {layout.keys, keys_text(), 0600}};
  for (const embedded_file& each : starter_machines()) {
    files.push_back({layout.machines / each.name, std::string{each.content}});
  }
  return files;
}

/// False when anything is there already, a broken link included.
bool create_if_absent(const starter_file& file) {
  try {
    fs::create_directories(fs::absolute(file.path).parent_path());
    if (fs::exists(fs::symlink_status(file.path))) {
      return false;
    }
    write_atomically(file.path, file.content, file.mode);
    return true;
  } catch (const std::system_error& failure) {
    throw input_error{
        diagnostic{.code = "unwritable-file",
                   .where = {file.path},
                   .message = "cannot create the file: " + failure.code().message(),
                   .remedy = "check that each part of its path is a folder that you may write to"}};
  }
}

/// Safe to paste into a shell.
std::string shell_word(const std::string& text) {
  const bool is_plain = std::all_of(text.begin(), text.end(), [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '/' || each == '.' || each == '_' || each == '-';
  });
  return is_plain ? text : fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

std::string next_steps(const project_layout& layout) {
  return printable(fmt::format(
      "\nWith no key:\n"
      "  mkfan test {0} --script {1}\n"
      "  mkfan run {0} --provider sim\n"
      "For a real model, choose the active provider in {2}, put its key in {3}, and run `mkfan doctor`.\n",
      shell_word(layout.machines / "hello.mkl"), shell_word(layout.machines / "hello.test.yaml"),
      layout.config.string(), layout.keys.string()));
}

exit_code init_project(const init_arguments& args, terminal& term) {
  const project_layout layout = choose_layout(args);
  envelope report{.command = "init"};
  std::size_t created = 0;
  for (const starter_file& file : starter_files(layout)) {
    const bool is_new = create_if_absent(file);
    created += is_new ? 1 : 0;
    report.items.emplace_back(value_map{{"name", to_valid_utf8(fs::absolute(file.path).string())},
                                        {"status", is_new ? "ok" : "exists"}});
    if (!term.json()) {
      term.out.write(fmt::format(
          "{} {}\n", is_new ? term.out.paint(style::green, "created") : term.out.paint(style::dim, "kept   "),
          printable_line(file.path.string())));
    }
  }
  report.summary = {{"created", created}, {"unchanged", report.items.size() - created}};
  term.print(report);
  if (!term.json()) {
    term.out.write(next_steps(layout));
  }
  return exit_code::done;
}

}  // namespace

command init_command() {
  command self{.name = "init",
               .summary = "Start a project: a config, a .env and a first machine; overwrites nothing",
               .examples = {"mkfan init", "mkfan init --dir support", "mkfan init --user"}};
  auto& args = self.runs(init_project);
  self.options.add("--dir FOLDER", args.folder, "The project's folder, if not the current one").folder();
  self.options.add("--user", args.user, "Write to your own config and data folders, for every project");
  return self;
}

}  // namespace mkfan
