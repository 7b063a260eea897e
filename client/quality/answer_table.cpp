#include "client/quality/answer_table.hpp"

#include <fmt/format.h>

#include <set>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/rows/row_table.hpp"
#include "client/tables/header.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_names = 200;

std::string nearest_or_all(const std::string& typed, const std::vector<std::string>& names) {
  if (const std::optional<std::string> near = nearest_name(typed, names)) {
    return fmt::format("did you mean '{}'?", *near);
  }
  return names.empty() ? "it has none at all" : fmt::format("it has: {}", fmt::join(names, ", "));
}

group_view chosen_fan_out(run_reader& reader, const std::string& state) {
  const std::vector<std::string> paths = fan_out_paths(reader);
  if (paths.empty()) {
    throw input_error{
        {.code = "no-fan-out",
         .message = fmt::format("run '{}' has reached no fan-out, so it has no rows", reader.id())}};
  }
  if (state.empty() && paths.size() > 1) {
    throw input_error{
        {.code = "several-fan-outs",
         .message = fmt::format("run '{}' has several fan-outs: {}", reader.id(), fmt::join(paths, ", ")),
         .remedy = advise("name-state")}};
  }
  std::optional<group_view> found = reader.top_fan_out(state);
  if (!found) {
    throw input_error{{.code = "unknown-state",
                       .message = fmt::format("run '{}' has reached no fan-out '{}'", reader.id(), state),
                       .remedy = nearest_or_all(state, paths)}};
  }
  return *std::move(found);
}

group_view with_items_of(run_reader& reader, const group_view& answers) {
  const group_view first = reader.top_fan_out().value();
  const bool lines_up = first.header().width() == answers.header().width() && !first.header().items().empty();
  return lines_up && input_of(answers.header(), reader.head().manifest()) == nullptr ? first : answers;
}

/// Looks for a name among rows' keys. A table's column may be stored as a placeholder spells it.
class name_search {
public:
  explicit name_search(std::string typed) : typed_{std::move(typed)} {}

  [[nodiscard]] bool is_in(const value& content) {
    note_names(content, "");
    return find_field(content, typed_) != nullptr;
  }

  /// For a name that no row has just so. `lacking` begins the refusal.
  [[nodiscard]] std::string other_spelling(const char* code, const std::string& lacking) const {
    const std::string identity = column_identity(typed_);
    if (const auto found = std::ranges::find(names_, identity, column_identity);
        found != names_.end() && !identity.empty()) {
      return *found;
    }
    const std::string remedy = nearest_or_all(typed_, {names_.begin(), names_.end()});
    throw input_error{{.code = code, .message = fmt::format("{} '{}'", lacking, typed_), .remedy = remedy}};
  }

private:
  void note_names(const value& content, const std::string& prefix) {
    for (const auto& [key, inner] : content.entries()) {
      if (names_.size() < most_names) {
        names_.insert(prefix + key);
        note_names(inner, prefix + key + ".");
      }
    }
  }

  std::string typed_;
  std::set<std::string> names_;
};

}  // namespace

answer_table::answer_table(run_reader& reader, const std::string& state)
    : reader_{reader},
      answers_{chosen_fan_out(reader, state)},
      items_{with_items_of(reader, answers_)},
      places_{reader.input_places(items_.header())} {}

std::string answer_table::branch(std::uint64_t index) const {
  return branch_name(answers_.header(), index);
}

table_origin answer_table::origin() const {
  return origin_of(items_.header(), reader_.head().manifest());
}

answer_row answer_table::row(std::uint64_t index) {
  answer_row found{.index = index, .item = item(index)};
  if (const std::optional<pb::Row> stored = answers_.row_with_result(index)) {
    const pb::Outcome& ended = stored->outcome();
    if (ended.status() == pb::DONE) {
      found.status = row_status::ok;
      found.output = materialize(decode_value(ended.result()), reader_.content());
    } else {
      found.status = row_status::failed;
      found.error = ended.error();
    }
  }
  return found;
}

std::string answer_table::column(const std::string& typed) {
  name_search search{typed};
  for (std::uint64_t index = 0; index < size(); ++index) {
    if (search.is_in(item(index))) {
      return typed;
    }
  }
  return search.other_spelling("unknown-column",
                               fmt::format("the input of run '{}' has no column", reader_.id()));
}

std::string answer_table::field(const std::string& typed) {
  name_search search{typed};
  bool has_output = false;
  for (std::uint64_t index = 0; index < size() && !typed.empty(); ++index) {
    const answer_row each = row(index);
    if (search.is_in(each.output)) {
      return typed;
    }
    has_output = has_output || each.status == row_status::ok;
  }
  return has_output ? search.other_spelling("unknown-field",
                                            fmt::format("the output of run '{}' has no field", reader_.id()))
                    : typed;
}

value part_of(const value& content, const std::string& name) {
  const value* found = name.empty() ? &content : find_field(content, name);
  return found != nullptr ? *found : value{};
}

}  // namespace mkfan
