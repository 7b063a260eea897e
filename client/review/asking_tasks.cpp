#include "client/review/asking_tasks.hpp"

#include <algorithm>
#include <charconv>

#include "base/hash.hpp"
#include "client/inspect/run_question.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t rows_at_once = 4096;
constexpr std::size_t lists_kept = 8;
constexpr std::size_t most_document_bytes = 400'000;

}  // namespace

std::uint64_t asking_tasks::count() const {
  std::uint64_t sum = 0;
  for (const auto& [id, group] : reader_.state().groups()) {
    for (const auto& [first, end] : group.asking().runs()) {
      sum += end - first;
    }
  }
  return sum;
}

void asking_tasks::visit(const row_visitor& show, std::uint64_t skipped, std::uint64_t most) {
  if (reader_.state().groups().empty()) {
    return;
  }
  std::vector<task_key> tasks;
  std::uint64_t place = 0;
  walk(reader_.state().groups().begin()->second, [&](task_key task) {
    if (++place > skipped && place - skipped <= most) {
      tasks.push_back(task);
    }
    if (tasks.size() == rows_at_once) {
      show_rows(std::exchange(tasks, {}), show);
    }
  });
  show_rows(tasks, show);
}

void asking_tasks::walk(const open_group& group, const std::function<void(task_key)>& see) const {
  auto parent = group.started().begin();
  const auto descend_up_to = [&](std::uint64_t end) {
    for (; parent != group.started().end() && parent->first < end; ++parent) {
      if (const open_group* child = reader_.state().find(parent->second.child())) {
        walk(*child, see);
      }
    }
  };
  for (const auto& [first, end] : group.asking().runs()) {
    descend_up_to(first);
    for (std::uint64_t index = first; index < end; ++index) {
      see({group.header().id(), index});
    }
  }
  descend_up_to(group.header().width());
}

void asking_tasks::show_rows(const std::vector<task_key>& tasks, const row_visitor& show) {
  const std::set<task_key> wanted{tasks.begin(), tasks.end()};
  std::map<task_key, pb::ParkedTask> found;
  for_lots_with(wanted, [&](const pb::Lot& /*lot*/, pb::LotContent content) {
    for (pb::ParkedTask& task : *content.mutable_tasks()) {
      if (wanted.contains(key_of(task))) {
        pb::ParkedTask& kept = found[key_of(task)];
        kept.set_group(task.group());
        kept.mutable_past()->set_index(task.past().index());
        kept.mutable_asked()->Swap(task.mutable_asked());
        kept.mutable_question()->Swap(task.mutable_question());
      }
    }
  });
  for (const task_key task : tasks) {
    show(row_of(found.at(task)));
  }
}

std::optional<task_key> asking_tasks::find(const std::string& branch) {
  if (by_path_.empty()) {
    for (const auto& [id, group] : reader_.state().groups()) {
      by_path_.emplace(group.header().path(), &group);
    }
  }
  std::uint64_t index = 0;
  auto found = by_path_.find(branch);
  if (const std::size_t slash = branch.rfind('/'); found == by_path_.end() && slash != std::string::npos) {
    std::from_chars(branch.data() + slash + 1, branch.data() + branch.size(), index);
    found = by_path_.find(std::string_view{branch}.substr(0, slash));
  }
  const bool asks = found != by_path_.end() && found->second->is_asking(index) &&
                    branch_name(found->second->header(), index) == branch;
  return asks ? std::optional{task_key{found->second->header().id(), index}} : std::nullopt;
}

void asking_tasks::for_lots_with(const std::set<task_key>& tasks,
                                 const std::function<void(const pb::Lot&, pb::LotContent)>& see) {
  const auto has_one = [&](const task_range& range) {
    const auto next = tasks.lower_bound({range.group, range.first});
    return next != tasks.end() && *next < task_key{range.group, range.first + range.count};
  };
  for (const auto& [id, lot] : reader_.state().batching().lots()) {
    if (lot.asks() && std::ranges::any_of(ranges_of(lot), has_one)) {
      see(lot, parse<pb::LotContent>(*reader_.content().share_bytes(lot.hash())));
    }
  }
}

output_row asking_tasks::row_of(const pb::ParkedTask& task) {
  output_row row{.index = task.past().index(),
                 .status = row_status::waiting,
                 .item = item_of(key_of(task)),
                 .output = decode_value(task.question().output())};
  const std::string branch = branch_name(reader_.state().find(task.group())->header(), row.index);
  // The item counts, since a retry can put another one at the same place.
  const std::uint64_t id = checksum(branch + encode_value(row.item),
                                    task.asked().request().hash() ^ reader_.head().manifest().uid());
  row.asked = {branch, task.question().text(), question_id_of(id)};
  return row;
}

value asking_tasks::item_of(task_key task) {
  for (const open_group* group = nullptr; (group = reader_.state().find(task.group)) != nullptr;
       task = {group->header().parent_group(), group->header().parent_index()}) {
    if (group->header().kind() == pb::FAN_OUT && !group->header().items().empty()) {
      if (lists_.size() == lists_kept && !lists_.contains(task.group)) {
        lists_.clear();
      }
      return lists_.try_emplace(task.group, *group, reader_.content()).first->second.item(task.index);
    }
  }
  return {};
}

value_map questions_document(run_reader& reader, std::uint64_t skipped, std::uint64_t most) {
  asking_tasks asking{reader};
  value_list questions;
  std::size_t bytes = 0;
  const auto add = [&](const output_row& row) {
    if (bytes < most_document_bytes) {
      // Through JSON, which reads the stored lists in it.
      const std::string json = to_json(value_map{{"branch", row.asked.branch},
                                                 {"item", row.item},
                                                 {"output", row.output},
                                                 {"question", row.asked.text},
                                                 {"question_id", row.asked.id}},
                                       reader.content());
      bytes += json.size();
      questions.push_back(parse_json(json).value());
    }
  };
  asking.visit(add, skipped, most);
  return {{"run", reader.id()}, {"waiting", asking.count()}, {"questions", std::move(questions)}};
}

}  // namespace mkfan
