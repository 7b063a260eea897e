#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <functional>
#include <string>

#include "frontends/wording/wording.hpp"
#include "tests/support/scratch_folder.hpp"
#include "workers/config/config.hpp"

namespace mkfan {

/// The findings that `action` throws, one on each line, or nothing.
inline std::string refusal_of(const std::function<void()>& action) {
  std::string text;
  try {
    action();
  } catch (const input_error& error) {
    for (const diagnostic& finding : error.findings()) {
      text += to_string(finding, command_line_wording) + finding.excerpt + "\n";
    }
  }
  return text;
}

/// An empty project and an empty home, and no variable but HOME.
class project_test : public testing::Test {
protected:
  project_test() {
    for (char** entry = environ; *entry != nullptr; ++entry) {
      saved_.emplace_back(*entry);
    }
    clearenv();
    set("HOME", home.path());
  }
  ~project_test() override {
    clearenv();
    for (const std::string& entry : saved_) {
      set(entry.substr(0, entry.find('=')), entry.substr(entry.find('=') + 1));
    }
  }

  static void set(const std::string& name, const std::string& text) { setenv(name.c_str(), text.c_str(), 1); }

  [[nodiscard]] runtime_config load() const { return load_config(project.path()); }
  runtime_config load(const std::string& yaml) const {
    project.write("config/runtime.yaml", yaml);
    return load();
  }

  /// A config whose active provider is `name`, with its tiers and these `fields`.
  static std::string with_provider(const std::string& name, const std::string& fields = "") {
    return "active: " + name + "\nproviders:\n  " + name +
           ":\n    tiers: {fast: f, balanced: b, reasoning: r}\n    " + fields + "\n";
  }

  scratch_folder project;
  scratch_folder home;

private:
  std::vector<std::string> saved_;
};

}  // namespace mkfan
