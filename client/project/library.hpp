#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/project/machines.hpp"

namespace mkfan {

struct parsed_machine {
  machine_file file;
  yaml_document yaml;
  machine built;
};

/// Fills in the name and the document from the source. @throws input_error for bad YAML.
[[nodiscard]] std::shared_ptr<const parsed_machine> parse_machine(machine_file file);

/// The machines visible from one project. It reads no file until a name is asked for, and then parses only
/// those that hold that name. Not thread-safe.
class machine_library : public machine_catalog {
public:
  explicit machine_library(std::string project_folder) : project_folder_{std::move(project_folder)} {}

  /// Makes this the machine of its name, whatever the folders hold.
  void prefer(const std::shared_ptr<const parsed_machine>& parsed) { by_name_[parsed->file.name] = parsed; }
  /// Null for an unknown name.
  [[nodiscard]] std::shared_ptr<const parsed_machine> look_up(const std::string& name);

  [[nodiscard]] const machine* find(const std::string& name) override;
  [[nodiscard]] std::vector<std::string> names() override;

  /// About the files that were looked at so far and skipped.
  [[nodiscard]] const std::vector<diagnostic>& warnings() const { return warnings_; }

private:
  struct candidate {
    machine_file file;
    std::size_t rank = 0;  ///< Of its folder; the higher wins.
    bool tried = false;
    std::shared_ptr<const parsed_machine> parsed;
  };

  std::vector<candidate>& candidates();
  /// Null for a broken file.
  std::shared_ptr<const parsed_machine> parse(candidate& each);

  std::string project_folder_;
  std::optional<std::vector<candidate>> candidates_;  ///< The weakest first.
  std::map<std::string, std::shared_ptr<const parsed_machine>> by_name_;
  std::vector<diagnostic> warnings_;
};

/// `cause`, reworded as the reason why its file is left out.
[[nodiscard]] diagnostic as_skipped_file(diagnostic cause);

}  // namespace mkfan
