#include "runtime/host/list_tools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"
#include "base/text.hpp"
#include "runtime/host/row_key.hpp"
#include "runtime/value/failed_row.hpp"
#include "runtime/value/format.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

struct refusal {
  std::string cause;
};

/// The field that `by` names in each row, or the row itself.
class field_reader {
public:
  explicit field_reader(const value& by)
      : path_{format_value(by, no_chunks()).text},
        keys_{path_.empty() ? std::vector<std::string>{} : split(path_, '.')} {}

  /// Null for a row that lacks it.
  [[nodiscard]] value in(const value& row) {
    const value* level = &row;
    for (const std::string& key : keys_) {
      const value* below = level->entries().find(key);
      if (below == nullptr) {
        if (lacking_++ == 0) {
          first_miss_ = describe_miss(*level, key);
        }
        return {};
      }
      level = below;
    }
    ++having_;
    return *level;
  }

  /// A field that no row has is a slip, and would make an empty list look like a finding.
  void conclude(std::vector<std::string>& notes) const {
    if (lacking_ > 0 && having_ == 0) {
      throw refusal{fmt::format("no row has '{}'; {}", path_, first_miss_)};
    }
    if (lacking_ > 0) {
      notes.push_back(fmt::format("found no '{}' in {}", path_, counted(lacking_, "row")));
    }
  }

private:
  static std::string describe_miss(const value& holder, const std::string& key) {
    if (holder.if_map() == nullptr) {
      return fmt::format("'{}' is looked for in {}, which has no fields{}", key, holder.kind_name(),
                         holder.if_string() != nullptr ? "; a reply needs `parse: json` to have any" : "");
    }
    const std::vector<std::string> names = holder.entries().keys();
    const std::optional<std::string> meant = nearest_name(key, names);
    return meant ? fmt::format("did you mean '{}' for '{}'?", *meant, key)
                 : fmt::format("in place of '{}' there is: {}", key, fmt::join(names, ", "));
  }

  std::string path_;
  std::vector<std::string> keys_;
  std::size_t having_ = 0;
  std::size_t lacking_ = 0;
  std::string first_miss_;
};

class list_work {
public:
  list_work(const value& input, list_store& lists)
      : input_{input}, lists_{lists}, out_{lists.new_list()}, by_{input["by"]} {}

  void zip() {
    std::vector<list_reader> columns;
    for (const auto& [name, list] : input_.entries()) {
      const std::size_t size = columns.emplace_back(list_named(name), lists_).size();
      if (size != columns.front().size()) {
        throw refusal{fmt::format("'{}' has {} and '{}' has {}, so they do not line up",
                                  input_.entries().begin()->first, counted(columns.front().size(), "row"),
                                  name, human_count(size))};
      }
    }
    for (std::size_t index = 0; index < columns.front().size(); ++index) {
      out_->add(zipped(columns, index));
    }
  }

  void filter() {
    const std::string wanted = row_key(input_["equals"], lists_);
    std::optional<value> first;
    bool kept_any = false;
    visit(list_named("list"), [&](const value& row) {
      const value field = by_.in(row);
      first = first.value_or(field);
      if (row_key(field, lists_) == wanted) {
        out_->add(good_row(row));
        kept_any = true;
      }
    });
    if (first && !kept_any) {
      notes_.push_back(fmt::format("kept no row: none has {}, and the first has {}", shown(input_["equals"]),
                                   shown(*first)));
    }
  }

  void flatten() {
    visit(list_named("list"), [&](const value& row) {
      const value inner = by_.in(row);
      if (!inner.is_list() && !inner.is_null()) {
        throw refusal{fmt::format("a row has {} in place of a list; 'by' names the field that holds one",
                                  inner.kind_name())};
      }
      visit(inner, [&](const value& item) { out_->add(good_row(item)); });
    });
  }

  void group_by() {
    const std::unique_ptr<grouping> groups = lists_.new_grouping();
    visit(list_named("list"), [&](const value& row) { groups->add(row_key(by_.in(row), lists_), row); });
    field_reader key_of{input_["by"]};
    value key;
    std::unique_ptr<list_builder> members;
    const auto close_group = [&] {
      if (members) {
        out_->add(value_map{{"key", key}, {"items", results_of(members->finish())}});
      }
    };
    groups->visit_members([&](const value& row, bool is_first) {
      if (is_first) {
        close_group();
        key = key_of.in(row);
        members = lists_.new_list();
      }
      members->add(good_row(row));
    });
    close_group();
  }

  void count_by() {
    const std::unique_ptr<grouping> groups = lists_.new_grouping();
    visit(list_named("list"), [&](const value& row) {
      const value key = by_.in(row);
      groups->add(row_key(key, lists_), key);
    });
    groups->visit_sizes([&](const value& key, std::int64_t size) {
      out_->add(value_map{{"key", key}, {"count", size}});
    });
  }

  [[nodiscard]] call_result finish() && {
    by_.conclude(notes_);
    if (left_out_ > 0) {
      notes_.push_back("left out " + counted(left_out_, "failed row"));
    }
    constexpr std::size_t shown_chars = 2000;
    const value list = results_of(out_->finish());
    return {.text = format_value(list, lists_, shown_chars).text, .data = list, .notes = std::move(notes_)};
  }

private:
  [[nodiscard]] const value& list_named(const std::string& name) const {
    const value& list = input_[name];
    if (!list.is_list()) {
      throw refusal{fmt::format("'{}' is {}, not a list; give it one placeholder and nothing else", name,
                                list.truthy() ? list.kind_name() : "empty")};
    }
    return list;
  }

  [[nodiscard]] value zipped(std::vector<list_reader>& columns, std::size_t index) const {
    value_map row;
    row.reserve(columns.size());
    for (const auto& [name, list] : input_.entries()) {
      value cell = columns[row.size()].at(index);
      if (is_results(list) && is_failed_row(cell)) {
        return cell;
      }
      row.set(name, std::move(cell));
    }
    return row;
  }

  /// Each row of `list` but the failed ones.
  void visit(const value& list, const std::function<void(const value&)>& take) {
    list_reader rows{list, lists_};
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (const value row = rows.at(index); is_results(list) && is_failed_row(row)) {
        ++left_out_;
      } else {
        take(row);
      }
    }
  }

  [[nodiscard]] std::string shown(const value& content) const {
    constexpr std::size_t most_chars = 60;
    return json_head(content, lists_, most_chars);
  }

  const value& input_;
  list_store& lists_;
  std::unique_ptr<list_builder> out_;
  field_reader by_;
  std::size_t left_out_ = 0;
  std::vector<std::string> notes_;
};

struct list_tool {
  void (list_work::*run)();
  std::vector<std::string> required;  ///< Empty for a tool that takes any names.
  std::vector<std::string> optional;
};

const list_tool& tool_named(std::string_view name) {
  static const std::map<std::string_view, list_tool> tools{
      {"count_by", {&list_work::count_by, {"list"}, {"by"}}},
      {"filter", {&list_work::filter, {"list", "equals"}, {"by"}}},
      {"flatten", {&list_work::flatten, {"list"}, {"by"}}},
      {"group_by", {&list_work::group_by, {"list"}, {"by"}}},
      {"zip", {&list_work::zip}}};
  return tools.at(name);
}

}  // namespace

bool is_list_tool(std::string_view name) {
  return std::ranges::count(list_tool_names, name) != 0;
}

std::optional<std::string> list_input_fault(std::string_view name, const std::vector<std::string>& keys) {
  const list_tool& tool = tool_named(name);
  if (tool.required.empty()) {
    return keys.empty() ? std::optional<std::string>{"its input needs a list under each name"} : std::nullopt;
  }
  std::vector<std::string> known = tool.required;
  known.insert(known.end(), tool.optional.begin(), tool.optional.end());
  for (const std::string& key : keys) {
    if (std::ranges::count(known, key) == 0) {
      return fmt::format("it has no input '{}', only: {}", key, fmt::join(known, ", "));
    }
  }
  for (const std::string& key : tool.required) {
    if (std::ranges::count(keys, key) == 0) {
      return fmt::format("its input lacks '{}'", key);
    }
  }
  return std::nullopt;
}

call_result call_list_tool(std::string_view name, const value& input, list_store& lists) try {
  if (std::optional<std::string> fault = list_input_fault(name, input.entries().keys())) {
    throw refusal{*std::move(fault)};
  }
  list_work work{input, lists};
  (work.*tool_named(name).run)();
  return std::move(work).finish();
} catch (const refusal& refused) {
  constexpr std::size_t most_chars = 400;
  return {.status = call_status::failed,
          .text = fmt::format("{}: {}", name, first_code_points(refused.cause, most_chars))};
}

}  // namespace mkfan
