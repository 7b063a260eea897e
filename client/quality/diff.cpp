#include "client/quality/diff.hpp"

#include <fmt/format.h>

#include "base/human.hpp"
#include "client/inspect/abridged.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_fields.hpp"
#include "client/launch/run_files.hpp"
#include "client/quality/row_pairing.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {
namespace {

void require_no_input(const run_store& store, run_reader& reader, const std::string& path) {
  run_files{store, reader, {.output = path}, earlier_paths::ignore}.check();
  if (file_records{store.ports().keys, reader.id()}.sources().empty() &&
      !reader.head().manifest().inputs().empty() && has_rows(path)) {
    throw input_error{
        {.code = "bad-output",
         .where = {path},
         .message = fmt::format(
             "this computer has no record of what run '{}' read, so this file may be its input", reader.id()),
         .remedy = advise("choose-another", {{"option", "output"}})}};
  }
}

/// Only shared columns count, since a gold column may have been added, and a prompt may spell one anew.
bool is_same_item(const value& a, const value& b) {
  if (a.if_map() == nullptr || b.if_map() == nullptr) {
    return a == b || label_identity(a) == label_identity(b);
  }
  return std::ranges::all_of(a.entries(), [&](const value_map::entry& cell) {
    const value* other = b.entries().find(cell.first);
    return other == nullptr || is_same_item(cell.second, *other);
  });
}

/// The part of each output that is compared.
class compared_run {
public:
  compared_run(run_reader& reader, const diff_request& request)
      : rows{reader, request.state}, field_{rows.field(request.field)} {}

  [[nodiscard]] value answer_in(const answer_row& row) const { return part_of(row.output, field_); }

  [[nodiscard]] value brief(const answer_row& row) const {
    return value_map{{"branch", rows.branch(row.index)},
                     {"output", abridged(answer_in(row), no_chunks(), for_a_cell)},
                     {"error", unless_empty(row.error)}};
  }

  [[nodiscard]] diff_side side(std::uint64_t paired) const {
    const run_reader& reader = rows.reader();
    const pb::Usage billed = reader.state().money().billed();
    return {.run = reader.id(),
            .state = rows.state(),
            .rows = rows.size(),
            .alone = rows.size() - paired,
            .tokens = static_cast<std::int64_t>(billed.input_tokens() + billed.output_tokens()),
            .cost_usd = cost_usd(reader.state())};
  }

  answer_table rows;

private:
  std::string field_;
};

class comparison {
public:
  comparison(run_reader& a, run_reader& b, const diff_request& request)
      : a_{a, request}, b_{b, request}, key_{request.key} {}

  [[nodiscard]] run_diff count(std::uint64_t skipped, std::uint64_t listed) {
    run_diff made;
    pair_tally flips;
    std::uint64_t strangers = 0;
    pair_rows(a_.rows, b_.rows, key_, [&](const answer_row& a, const answer_row& b) {
      strangers += key_.empty() && !is_same_item(a.item, b.item) ? 1 : 0;
      if (const std::optional<flip> found = flip_between(a, b)) {
        if (made.changed++ >= skipped && made.changes.size() < listed) {
          made.changes.emplace_back(
              value_map{{"item", abridged(a.item, a_.rows.reader().content(), for_a_cell)},
                        {"a", a_.brief(a)},
                        {"b", b_.brief(b)}});
        }
        flips.add(label_of(a, found->first), label_of(b, found->second), b_.rows.branch(b.index));
      } else {
        ++(is_pending(a, b) ? made.pending : made.same);
      }
    });
    made.a = a_.side(made.changed + made.same + made.pending);
    made.b = b_.side(made.changed + made.same + made.pending);
    made.flips = flips.commonest();
    if (strangers > 0) {
      made.warnings.push_back(
          a_.rows.reader().word(advise("inputs-differ", {{"rows", counted(strangers, "row")}})));
    }
    if (flips.is_partial()) {
      made.warnings.emplace_back("there are too many different flips to count each; the totals are exact");
    }
    return made;
  }

  void write_changes(const row_writer& file) {
    const row_source changes = [&](const row_visitor& visit) {
      pair_rows(a_.rows, b_.rows, key_, [&](const answer_row& a, const answer_row& b) {
        if (const std::optional<flip> found = flip_between(a, b)) {
          visit(changed_row(a, b, *found));
        }
      });
    };
    file.write(changes, {.input = a_.rows.origin()}, a_.rows.reader().content());
  }

private:
  using flip = std::pair<value, value>;

  [[nodiscard]] static bool is_pending(const answer_row& a, const answer_row& b) {
    return a.status == row_status::pending || b.status == row_status::pending;
  }

  [[nodiscard]] static label label_of(const answer_row& row, const value& answer) {
    return row.status == row_status::ok ? label::of(answer) : label{};
  }

  [[nodiscard]] std::optional<flip> flip_between(const answer_row& a, const answer_row& b) const {
    const value from = a_.answer_in(a);
    const value to = b_.answer_in(b);
    if (is_pending(a, b) ||
        (a.status == b.status && (from == to || label_identity(from) == label_identity(to)))) {
      return std::nullopt;
    }
    // An object of one field is shown as that field, unless its name is what changed.
    const std::vector<std::string> keys = (from.is_null() ? to : from).entries().keys();
    const bool is_one_field = keys.size() == 1 && (to.is_null() || to.entries().keys() == keys);
    return is_one_field ? flip{from[keys.front()], to[keys.front()]} : flip{from, to};
  }

  [[nodiscard]] output_row changed_row(const answer_row& a, const answer_row& b, const flip& found) const {
    output_row row{.index = a.index,
                   .status = a.status == b.status ? row_status::ok : row_status::failed,
                   .item = a.item,
                   .error = a.error + b.error};
    row.output = value_map{{"a", found.first},
                           {"b", found.second},
                           {"branch_a", a_.rows.branch(a.index)},
                           {"branch_b", b_.rows.branch(b.index)}};
    if (a_.rows.is_sample()) {
      row.input_index = a_.rows.place(a.index);
    }
    return row;
  }

  compared_run a_;
  compared_run b_;
  std::string key_;
};

value side_document(const diff_side& side) {
  return value_map{{"run", side.run},
                   {"state", side.state},
                   {"rows", side.rows},
                   {"tokens", side.tokens},
                   {"cost_usd", side.cost_usd ? value{*side.cost_usd} : value{}}};
}

}  // namespace

run_diff diff_runs(const run_store& store, const diff_request& request) {
  run_reader a = store.open(request.a);
  run_reader b = store.open(request.b);
  std::optional<row_writer> file;
  if (!request.output.empty()) {
    require_no_input(store, a, request.output);
    require_no_input(store, b, request.output);
    file.emplace(request.output);
  }
  comparison both{a, b, request};
  run_diff made = both.count(request.skipped, request.listed);
  if (file) {
    both.write_changes(*file);
  }
  return made;
}

value_map to_document(const run_diff& diff) {
  return {{"changed", diff.changed},
          {"same", diff.same},
          {"only_a", diff.a.alone},
          {"only_b", diff.b.alone},
          {"pending", diff.pending},
          {"flips", pairs_document(diff.flips, "a", "b")},
          {"a", side_document(diff.a)},
          {"b", side_document(diff.b)},
          {"warnings", value_list{diff.warnings.begin(), diff.warnings.end()}}};
}

}  // namespace mkfan
