#include "client/rows/row_table.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/inspect/agreement_document.hpp"
#include "client/inspect/row_models.hpp"
#include "wire/codec/advice.hpp"
#include "wire/journal/questions.hpp"

namespace mkfan {
namespace {

/// `single` has one task: the top machine, or a plain callee.
void list_fan_outs(run_reader& reader, group_view& single, std::vector<std::string>& paths) {
  for (group_view& each : reader.children(reader.task(single, 0))) {
    if (each.header().kind() == pb::FAN_OUT) {
      paths.push_back(each.header().path());
    } else if (each.header().kind() == pb::CALL) {
      list_fan_outs(reader, each, paths);
    }
  }
}

/// No branch from this index on has finished.
std::uint64_t finished_end(const group_view& group) {
  const open_group* open = group.open();
  const pb::Group& header = group.header();
  if (open == nullptr || open->startable() < header.width()) {  // A seed may hold a row that is kept.
    return header.width();
  }
  return std::max(
      {header.pages().empty() ? 0 : header.pages().rbegin()->start() + header.pages().rbegin()->count(),
       open->unsealed().empty() ? 0 : open->unsealed().rbegin()->first + 1,
       open->shelves().empty() ? 0 : open->shelves().rbegin()->first + shelf_width});
}

/// Branches around one index, and the statuses that they may have.
struct stretch {
  row_range rows;
  bool may_be_ok = true;
  bool may_have_failed = true;
  bool may_be_unfinished = true;
};

stretch stretch_at(const std::optional<group_view>& group, std::uint64_t index) {
  if (const pb::Page* page = group ? find_page(group->header(), index) : nullptr) {
    return {{page->start(), page->start() + page->count()},
            page->failed() < page->count(),
            page->failed() > 0,
            false};
  }
  const std::uint64_t end = group ? finished_end(*group) : 0;
  return index >= end ? stretch{{end}, false, false, true} : stretch{{index, index + 1}};
}

}  // namespace

std::vector<std::string> exported_states(const pb::Options& options) {
  std::vector<std::string> states;
  const auto add = [&](const std::string& state) {
    if (std::ranges::count(states, state) == 0) {
      states.push_back(state);
    }
  };
  std::ranges::for_each(options.output_states(), add);
  if (states.empty() || !options.explode().empty()) {
    add(options.explode());
  }
  return states;
}

table_origin origin_of(const pb::Group& fan_out, const pb::Manifest& manifest) {
  const pb::Manifest::Input* list = input_of(fan_out, manifest);
  if (list == nullptr) {
    return {};
  }
  return {{list->headers().begin(), list->headers().end()},
          {list->types().begin(), list->types().end()},
          list->byte_order_mark()};
}

std::vector<std::string> fan_out_paths(run_reader& reader) {
  std::vector<std::string> paths;
  group_view top = reader.root();
  list_fan_outs(reader, top, paths);
  return paths;
}

row_table::row_table(run_reader& reader, const pb::Options& layout, models named)
    : reader_{reader},
      states_{exported_states(layout)},
      exploded_{layout.explode()},
      raw_cells_{layout.raw_cells()},
      models_{named} {
  for (const std::string& state : states_) {
    const std::optional<group_view>& added = groups_.emplace_back(reader.top_fan_out(state));
    if (added && first() != nullptr && added->header().width() != size()) {
      throw input_error{{.code = "rows-differ",
                         .message = fmt::format("'{}' has {} rows and '{}' has {}, so they cannot be joined",
                                                states_.front(), size(), state, added->header().width()),
                         .remedy = "write each to a file of its own"}};
    }
  }
  if (const pb::Group* rows = first()) {
    places_ = reader.input_places(*rows);
  }
}

const pb::Group* row_table::first() const {
  const std::optional<group_view>& group = groups_.front();
  return group ? &group->header() : nullptr;
}

write_options row_table::format_options() const {
  return {first() != nullptr ? origin_of(*first(), reader_.head().manifest()) : table_origin{},
          is_join() ? states_ : std::vector<std::string>{}, raw_cells_};
}

std::string row_table::identity() const {
  return fmt::format("{} {} {} {}", reader_.head().manifest().uid(), reader_.root().header().id(),
                     fmt::join(states_, " "), exploded_);
}

row_status row_table::status(std::uint64_t index) {
  for (std::optional<group_view>& group : groups_) {
    const std::optional<pb::Row> branch = group ? group->row(index) : std::nullopt;
    if (!branch) {
      return unfinished_status(group, index);
    }
    if (branch->outcome().status() != pb::DONE) {
      return row_status::failed;
    }
  }
  return row_status::ok;
}

std::optional<row_range> row_table::without(const std::vector<row_status>& statuses,
                                            std::uint64_t index) const {
  stretch joined{{0, size()}, true, false, false};
  for (const std::optional<group_view>& group : groups_) {
    const stretch own = stretch_at(group, index);
    joined = {{std::max(joined.rows.first, own.rows.first), std::min(joined.rows.end, own.rows.end)},
              joined.may_be_ok && own.may_be_ok,
              joined.may_have_failed || own.may_have_failed,
              joined.may_be_unfinished || own.may_be_unfinished};
  }
  const bool may_match = std::ranges::any_of(statuses, [&](row_status wanted) {
    return wanted == row_status::ok       ? joined.may_be_ok
           : wanted == row_status::failed ? joined.may_have_failed
           : wanted == row_status::pending
               ? joined.may_be_unfinished
               : joined.may_be_unfinished && reader_.state().batching().has_questions();
  });
  return may_match ? std::nullopt : std::optional{joined.rows};
}

void row_table::visit(std::uint64_t index, const row_visitor& show) {
  output_row row{
      .index = index, .status = row_status::ok, .item = groups_.front().value().item(index), .tokens = 0};
  if (!places_.empty()) {
    row.input_index = places_.at(index);
  }
  value_map outputs;
  pb::Tally answered;
  for (std::size_t at = 0; at < states_.size(); ++at) {
    outputs.set(states_[at], add_branch(groups_[at], row, answered));
  }
  for (const std::string& model : answered.models()) {
    row.models.emplace_back(to_valid_utf8(model));
  }
  const auto show_outputs = [&] {
    row.output = is_join() ? value{outputs} : outputs.begin()->second;
    show(row);
  };
  if (exploded_.empty() || !outputs[exploded_].is_list()) {
    show_outputs();
    return;
  }
  list_reader elements{outputs[exploded_], reader_.content()};
  for (std::size_t at = 0; at < std::max<std::size_t>(1, elements.size()); ++at) {
    row.element = at < elements.size() ? std::optional{at} : std::nullopt;
    outputs.set(exploded_, row.element ? elements.at(at) : value{});
    show_outputs();
  }
}

row_status row_table::unfinished_status(const std::optional<group_view>& group, std::uint64_t index) const {
  const bool waits = group && group->is_open() && is_waiting(reader_.state(), *group->open(), index);
  return waits ? row_status::waiting : row_status::pending;
}

value row_table::add_branch(std::optional<group_view>& group, output_row& row, pb::Tally& answered) const {
  const std::optional<pb::Row> branch = group ? group->row_with_result(row.index) : std::nullopt;
  if (!branch) {
    if (row.status == row_status::ok) {
      row.status = unfinished_status(group, row.index);
    }
    return {};
  }
  const pb::Outcome& outcome = branch->outcome();
  row.tokens = row.tokens.integer_or(0) + outcome.input_tokens() + outcome.output_tokens();
  if (outcome.has_decision()) {
    row.tier = outcome.decision().tier();
    row.agreement = basis_of(outcome.decision());
  }
  if (models_ == models::name) {
    add_models_of(answered, reader_, *group, row.index, *branch);
  }
  if (outcome.status() == pb::DONE) {
    return decode_value(outcome.result());
  }
  if (row.status == row_status::ok) {
    row.status = row_status::failed;
    row.error = outcome.error();
    row.hint = reader_.word(decode_hint(outcome));
  }
  return {};
}

}  // namespace mkfan
