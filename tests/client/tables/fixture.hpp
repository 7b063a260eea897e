#pragma once

#include <gmock/gmock.h>

#include "client/tables/read_rows.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/json.hpp"
#include "tests/support/scratch_folder.hpp"

namespace mkfan {

class ReadRows : public testing::Test {
protected:
  /// The rows as JSON, or the refusal without the folder's name.
  std::string read_path(const std::string& path) {
    value_list rows;
    try {
      summary = read_rows(path, options, [&](value row) { rows.push_back(std::move(row)); });
    } catch (const input_error& error) {
      const std::string message = to_string(error.findings().front(), command_line_wording);
      return message.starts_with(folder.path()) ? message.substr(folder.path().size() + 1) : message;
    }
    EXPECT_EQ(summary.rows, rows.size());
    return to_json(rows);
  }

  std::string read(const std::string& name, const std::string& content) {
    return read_path(folder.write(name, content));
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> codes;
    std::ranges::transform(summary.warnings, std::back_inserter(codes), &diagnostic::code);
    return codes;
  }

  scratch_folder folder;
  read_options options;
  input_summary summary;
};

}  // namespace mkfan
