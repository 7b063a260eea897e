#include "wire/journal/tally.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "wire/codec/advice.hpp"

namespace mkfan {
namespace {

using entries = google::protobuf::RepeatedPtrField<pb::Tally::Entry>;

constexpr int most_entries = 32;
constexpr int most_examples = 3;
constexpr std::size_t cause_chars = 160;

pb::Tally::Entry& entry_for(entries& list, const std::string& name) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const auto& entry) { return entry.name() == name; });
  if (found != list.end()) {
    return *found;
  }
  if (list.size() >= most_entries && name != "other") {
    return entry_for(list, "other");
  }
  pb::Tally::Entry& added = *list.Add();
  added.set_name(name);
  return added;
}

void count(pb::Tally::Entry& entry, std::uint64_t more) {
  entry.set_count(entry.count() + more);
}

void add_example(pb::Tally::Entry& entry, const std::string& branch) {
  if (entry.examples_size() < most_examples) {
    entry.add_examples(branch);
  }
}

template <class Message>
void add_hint(pb::Tally::Entry& entry, const Message& source) {
  if (entry.hint().empty() && !entry.has_advice()) {
    encode_hint(decode_hint(source), entry);
  }
}

void count_each(entries& sum, const google::protobuf::RepeatedPtrField<std::string>& names) {
  for (const std::string& name : names) {
    count(entry_for(sum, name), 1);
  }
}

void add_entries(entries& sum, const entries& more) {
  for (const pb::Tally::Entry& each : more) {
    pb::Tally::Entry& entry = entry_for(sum, each.name());
    count(entry, each.count());
    add_hint(entry, each);
    for (const std::string& branch : each.examples()) {
      add_example(entry, branch);
    }
  }
}

void insert_model(pb::Tally& sum, const std::string& model) {
  if (std::find(sum.models().begin(), sum.models().end(), model) == sum.models().end()) {
    sum.add_models(model);
    std::sort(sum.mutable_models()->begin(), sum.mutable_models()->end());
  }
}

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool is_http_status(std::string_view word) {
  return word.size() == 3 && (word[0] == '4' || word[0] == '5') &&
         word.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

void add_model(pb::Tally& sum, const pb::Call& call) {
  if (!call.model().empty() && call.status() != pb::Call::FAILED) {
    insert_model(sum, call.model());
  }
}

void add_models(pb::Tally& sum, const pb::Tally& more) {
  for (const std::string& model : more.models()) {
    insert_model(sum, model);
  }
}

void add_tally(pb::Tally& sum, const pb::Tally& more) {
  sum.set_branches(sum.branches() + more.branches());
  sum.set_failures(sum.failures() + more.failures());
  sum.set_top_total(sum.top_total() + more.top_total());
  sum.set_top_ok(sum.top_ok() + more.top_ok());
  sum.set_top_failed(sum.top_failed() + more.top_failed());
  sum.set_cache_hits(sum.cache_hits() + more.cache_hits());
  sum.set_accepted(sum.accepted() + more.accepted());
  sum.set_escalated(sum.escalated() + more.escalated());
  add_entries(*sum.mutable_causes(), more.causes());
  add_entries(*sum.mutable_cuts(), more.cuts());
  add_entries(*sum.mutable_notes(), more.notes());
  add_models(sum, more);
}

void add_answer(pb::Tally& sum, const pb::Answer& answer) {
  if (answer.has_group()) {
    add_tally(sum, answer.group().tally());
    return;
  }
  sum.set_cache_hits(sum.cache_hits() + (answer.call().cached() ? 1 : 0));
  count_each(*sum.mutable_cuts(), answer.call().cuts());
  add_model(sum, answer.call());
  if (!answer.call().model().empty()) {  // A tool's notes come with its task's outcome.
    count_each(*sum.mutable_notes(), answer.call().notes());
  }
}

void add_remarks(pb::Tally& sum, const pb::Outcome& ended) {
  count_each(*sum.mutable_cuts(), ended.cuts());
  count_each(*sum.mutable_notes(), ended.notes());
  if (const pb::Decision& made = ended.decision(); ended.has_decision()) {
    sum.set_accepted(sum.accepted() + (made.basis() == pb::Decision::ACCEPTED ? 1 : 0));
    sum.set_escalated(sum.escalated() + (made.basis() == pb::Decision::ESCALATED ? 1 : 0));
    if (!made.model().empty()) {
      insert_model(sum, made.model());
    }
  }
}

void add_unpacking(pb::Tally& sum, const pb::Packed& ended) {
  if (!ended.packs().empty()) {
    count(entry_for(*sum.mutable_notes(), "a pack was refused or too long, and was halved"), 1);
  }
  for (const pb::Started& row : ended.rows()) {
    if (row.spares().empty()) {
      count(entry_for(*sum.mutable_notes(), "a pack had no usable answer for a row, which then went alone"),
            1);
    }
  }
}

void add_failure(pb::Tally& sum, const pb::Outcome& ended, const std::string& branch) {
  sum.set_failures(sum.failures() + 1);
  pb::Tally::Entry& entry = entry_for(*sum.mutable_causes(), cause_of(ended.error()));
  count(entry, 1);
  add_hint(entry, ended);
  add_example(entry, branch);
}

std::string cause_of(std::string_view error) {
  error = first_code_points(error.substr(0, error.find('\n')), cause_chars);
  std::string cause;
  bool status_seen = false;
  while (!error.empty()) {
    const auto length = static_cast<std::size_t>(
        std::find_if_not(error.begin(), error.end(), is_word_character) - error.begin());
    const std::string_view word = error.substr(0, std::max<std::size_t>(1, length));
    const bool varies = word.find_first_of("0123456789") != std::string_view::npos &&
                        (!is_http_status(word) || std::exchange(status_seen, true));
    cause += varies ? "#" : word;
    error.remove_prefix(word.size());
  }
  return cause;
}

}  // namespace mkfan
