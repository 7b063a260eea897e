#include "client/launch/row_output.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/inspect/agreement_document.hpp"
#include "client/inspect/row_models.hpp"
#include "wire/codec/advice.hpp"
#include "wire/journal/questions.hpp"

namespace mkfan {
namespace {

/// The branches of one index in several fan-outs, as one row. It has the first one's item, and the status and
/// the error of the first that is not `ok`.
class joined_fan_outs {
public:
  joined_fan_outs(run_reader& reader, const pb::Options& options, bool with_models)
      : reader_{reader},
        states_{exported_states(options)},
        exploded_{options.explode()},
        with_models_{with_models} {
    for (const std::string& state : states_) {
      const std::optional<group_view>& added = groups_.emplace_back(reader.top_fan_out(state));
      if (added && first() && added->header().width() != first()->header().width()) {
        throw input_error{{.code = "rows-differ",
                           .message = fmt::format(
                               "'{}' has {} rows and '{}' has {}, so they cannot be joined", states_.front(),
                               first()->header().width(), state, added->header().width()),
                           .remedy = "write each to a file of its own"}};
      }
    }
    if (const std::optional<group_view>& rows = first()) {
      places_ = reader.input_places(rows->header());
    }
  }

  [[nodiscard]] std::optional<group_view>& first() { return groups_.front(); }
  [[nodiscard]] std::vector<std::string> joined_states() const {
    return is_join() ? states_ : std::vector<std::string>{};
  }

  /// One row, or one for each element of the exploded list. An empty list keeps its row.
  void visit(std::uint64_t index, const row_visitor& show) {
    output_row row{.index = index, .status = row_status::ok, .item = first()->item(index), .tokens = 0};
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

private:
  [[nodiscard]] bool is_join() const { return states_.size() > 1; }

  /// Returns the branch's output.
  value add_branch(std::optional<group_view>& group, output_row& row, pb::Tally& answered) const {
    const std::optional<pb::Row> branch = group ? group->row_with_result(row.index) : std::nullopt;
    if (!branch) {
      if (row.status == row_status::ok) {
        const bool waits =
            group && group->is_open() && is_waiting(reader_.state(), *group->open(), row.index);
        row.status = waits ? row_status::waiting : row_status::pending;
      }
      return {};
    }
    const pb::Outcome& outcome = branch->outcome();
    row.tokens = row.tokens.integer_or(0) + outcome.input_tokens() + outcome.output_tokens();
    if (outcome.has_decision()) {
      row.tier = outcome.decision().tier();
      row.agreement = basis_of(outcome.decision());
    }
    if (with_models_) {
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

  run_reader& reader_;
  std::vector<std::string> states_;
  std::string exploded_;
  bool with_models_;
  std::vector<std::optional<group_view>> groups_;
  std::vector<std::uint64_t> places_;
};

}  // namespace

table_origin origin_of(const pb::Group& fan_out, const pb::Manifest& manifest) {
  const pb::Manifest::Input* list = input_of(fan_out, manifest);
  if (list == nullptr) {
    return {};
  }
  return {{list->headers().begin(), list->headers().end()},
          {list->types().begin(), list->types().end()},
          list->byte_order_mark()};
}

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

std::optional<write_summary> write_rows(run_reader& reader, const std::string& path,
                                        const pb::Options& options, const std::vector<row_status>& statuses) {
  const row_writer writer{path};
  joined_fan_outs fan_outs{reader, options, writer.writes_models()};
  if (!fan_outs.first()) {
    return std::nullopt;
  }
  const pb::Group& first = fan_outs.first()->header();
  const row_source rows = [&](const row_visitor& visit) {
    const row_visitor if_selected = [&](const output_row& row) {
      if (statuses.empty() || std::ranges::count(statuses, row.status) != 0) {
        visit(row);
      }
    };
    for (std::uint64_t index = 0; index < first.width(); ++index) {
      fan_outs.visit(index, if_selected);
    }
  };
  return writer.write(
      rows, {origin_of(first, reader.head().manifest()), fan_outs.joined_states(), options.raw_cells()},
      reader.content());
}

}  // namespace mkfan
