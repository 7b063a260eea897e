#include <algorithm>

#include "client/inspect/branch_document.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

/// The run has counted its failures by cause already. This finds their names, and stops when it has enough.
class failure_search {
public:
  failure_search(run_reader& reader, std::size_t limit) : reader_{reader} {
    const pb::Tally totals = reader.state().totals();
    for (const pb::Tally::Entry& each : totals.causes()) {
      causes_.push_back({each.name(), each.count(), std::min<std::uint64_t>(each.count(), limit)});
    }
  }

  void search(group_view& group) {
    for (std::uint64_t index = 0; wants_more();) {
      const std::optional<pb::Row> row = group.next_troubled(index);
      if (!row) {
        break;
      }
      if (is_failure(group.header(), row->outcome())) {
        note(row->outcome().error(), branch_name(group.header(), row->index()));
      }
      if (wants_any_of(row->below())) {
        search_below(reader_.task(group, row->index()));
      }
      index = row->index() + 1;
    }
    if (group.is_open()) {
      for (const auto& [index, past] : group.open()->started()) {
        search_below({.past = past});
      }
    }
  }

  [[nodiscard]] value_list document() && {
    std::stable_sort(causes_.begin(), causes_.end(),
                     [](const cause& a, const cause& b) { return a.count > b.count; });
    value_list groups;
    for (cause& each : causes_) {
      groups.emplace_back(value_map{{"cause", each.name},
                                    {"count", each.count},
                                    {"error", each.first_error},
                                    {"branches", std::move(each.branches)}});
    }
    return groups;
  }

private:
  struct cause {
    std::string name;
    std::uint64_t count = 0;
    std::uint64_t wanted = 0;
    value first_error;
    value_list branches;

    [[nodiscard]] bool wants_more() const { return branches.size() < wanted; }
  };

  void search_below(const task_record& parent) {
    for (group_view& child : reader_.children(parent)) {
      if (child.is_open() || wants_any_of(child.header().tally())) {
        search(child);
      }
    }
  }

  /// A tally that has too many causes counts the rest as "other".
  [[nodiscard]] cause* find(std::string_view name) {
    const auto found =
        std::find_if(causes_.begin(), causes_.end(), [&](const cause& each) { return each.name == name; });
    return found != causes_.end() ? &*found : name != "other" ? find("other") : nullptr;
  }

  [[nodiscard]] bool wants_more() const {
    return std::any_of(causes_.begin(), causes_.end(), std::mem_fn(&cause::wants_more));
  }

  [[nodiscard]] bool wants_any_of(const pb::Tally& tally) {
    return std::any_of(tally.causes().begin(), tally.causes().end(), [&](const pb::Tally::Entry& each) {
      const cause* known = find(each.name());
      return known != nullptr && known->wants_more();
    });
  }

  void note(const std::string& error, std::string branch) {
    cause* known = find(cause_of(error));
    if (known != nullptr && known->wants_more()) {
      known->first_error = known->branches.empty() ? value{error} : known->first_error;
      known->branches.emplace_back(std::move(branch));
    }
  }

  run_reader& reader_;
  std::vector<cause> causes_;
};

}  // namespace

value_list failures_document(run_reader& reader, std::size_t limit) {
  failure_search found{reader, limit};
  group_view top = reader.root();
  found.search(top);
  return std::move(found).document();
}

}  // namespace mkfan
