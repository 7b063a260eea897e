#include "client/inspect/run_reader.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t entries_kept = 8;

[[noreturn]] void no_such_branch(const std::string& name, const std::string& remedy) {
  throw input_error{{.code = "unknown-branch",
                     .message = fmt::format("the run has no branch '{}'", name),
                     .remedy = remedy}};
}

std::string labels_of(const std::vector<group_view>& groups) {
  std::vector<std::string> paths;
  paths.reserve(groups.size());
  for (const group_view& each : groups) {
    paths.push_back(branch_name(each.header(), 0));
  }
  return paths.empty() ? "there is no fan-out or call at that place, so far"
                       : fmt::format("at that place there is {}", fmt::join(paths, ", "));
}

}  // namespace

run_reader::run_reader(port_set ports, stored_run run)
    : ports_{std::move(ports)},
      run_{std::move(run)},
      content_{std::make_unique<blob_reader>(ports_.blobs, run_.id)} {}

bool run_reader::refresh() {
  const position last = ports_.journals->last(run_.id);
  if (last < run_.last) {
    return false;
  }
  parked_.clear();
  if (last > run_.last && entry(last).snapshot_at() > run_.last) {
    run_ = load_run(*ports_.journals, run_.id);
  } else {
    catch_up(*ports_.journals, run_, last);
  }
  return true;
}

group_view run_reader::root() {
  return head().has_root() ? group_view{head().root(), content()}
                           : group_view{state().groups().begin()->second, content()};
}

task_record run_reader::task(group_view& group, std::uint64_t index) {
  task_record found{.name = branch_name(group.header(), index),
                    .index = index,
                    .item = group.item(index),
                    .row = group.whole_row(index)};
  found.shared = content().load_plan(plan_of(group.header(), found.row ? &*found.row : nullptr));
  if (found.row) {
    *found.past.mutable_history() = history_of(group.header().id(), *found.row);
  } else {
    found.past = started(group, index).value_or(pb::Started{});
  }
  return found;
}

std::optional<pb::Started> run_reader::started(group_view& group, std::uint64_t index) {
  if (!group.is_open() || !group.open()->is_parked(index)) {
    return group.started(index);
  }
  pb::Started past = parked_.past_of({group.header().id(), index}, state(), content());
  return is_blank(past) ? std::nullopt : std::optional{std::move(past)};
}

std::vector<group_view> run_reader::children(const task_record& parent) {
  std::vector<group_view> groups;
  for (const pb::Answer& answer : parent.past.history().answers()) {
    if (answer.has_group()) {
      groups.emplace_back(answer.group(), content());
    }
  }
  if (const open_group* open = state().find(parent.past.child())) {
    groups.emplace_back(*open, content());
  }
  return groups;
}

std::pair<group_view, std::uint64_t> run_reader::locate(const std::string& name) {
  std::pair<group_view, std::uint64_t> at{root(), 0};
  const std::vector<std::string> parts = name.empty() ? std::vector<std::string>{} : split(name, '/');
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    std::vector<group_view> below = children(task(at.first, at.second));
    const auto found = std::find_if(below.begin(), below.end(),
                                    [&](const group_view& each) { return each.header().label() == *part; });
    if (found == below.end()) {
      no_such_branch(name, labels_of(below));
    }
    at = {std::move(*found), 0};
    const pb::Group& header = at.first.header();
    if (header.kind() == pb::CALL) {
      part += parts.end() - part == 2 && part[1] == "0" ? 1 : 0;  // As `indexed_name` spells it.
      continue;
    }
    const std::string_view digits = ++part != parts.end() ? std::string_view{*part} : "";
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), at.second);
    if (error != std::errc{} || end != digits.end() || at.second >= header.width()) {
      no_such_branch(name, header.width() == 0
                               ? header.path() + " is empty"
                               : fmt::format("use {0}/0 to {0}/{1}", header.path(), header.width() - 1));
    }
  }
  return at;
}

std::optional<group_view> run_reader::top_fan_out(const std::string& state) {
  group_view top = root();
  return fan_out_below(top, state);
}

std::optional<group_view> run_reader::fan_out_below(group_view& single, const std::string& state) {
  for (group_view& each : children(task(single, 0))) {
    const pb::Group& header = each.header();
    if (header.kind() == pb::FAN_OUT &&
        (state.empty() || header.label() == state || header.path() == state)) {
      return std::move(each);
    }
    if (auto deeper = header.kind() == pb::CALL ? fan_out_below(each, state) : std::nullopt) {
      return deeper;
    }
  }
  return std::nullopt;
}

const pb::Entry& run_reader::entry(position at) {
  for (const auto& [known, decoded] : entries_) {
    if (known == at) {
      return decoded;
    }
  }
  if (entries_.size() == entries_kept) {
    entries_.pop_front();
  }
  ports_.journals->read(run_.id, at, at, [&](position, std::string_view bytes) {
    entries_.emplace_back(at, decode_entry(run_.id, at, bytes));
  });
  return entries_.back().second;
}

pb::History run_reader::history_of(std::uint64_t group, const pb::Row& row) {
  const task_key task{row.origin() != 0 ? row.origin() : group, row.index()};
  pb::History history;
  for (const position at : row.positions()) {
    for (const pb::Record& record : entry(at).records()) {
      if (key_of(record.advanced()) == task && record.advanced().has_answer()) {
        *history.add_answers() = record.advanced().answer();
      } else if (record.seeded().group() == task.group) {
        for (const pb::Seed& seed : record.seeded().seeds()) {
          if (seed.has_redo() && seed.redo().index() == task.index) {
            history = seed.redo().history();
          }
        }
      }
    }
  }
  return history;
}

pb::Payload run_reader::plan_of(const pb::Group& group, const pb::Row* row) {
  if (row == nullptr || row->origin() == 0) {
    return group.plan();
  }
  for (const pb::Record& record : entry(row->origin_opened_at()).records()) {
    if (record.opened().id() == row->origin()) {
      return record.opened().plan();
    }
  }
  throw malformed{"a row names a group that was never opened"};
}

}  // namespace mkfan
