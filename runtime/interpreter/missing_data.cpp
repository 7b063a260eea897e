#include "runtime/interpreter/missing_data.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/machine/item_fields.hpp"
#include "runtime/value/failed_row.hpp"

namespace mkfan {
namespace {

outcome no_text(const unreadable& missing) {
  return failure("no-text: " + missing.cause,
                 "if it is a scan, give it a text layer with OCR, or give its pages as pictures",
                 error_kind::named);
}

bool is_blank(const value& content) {
  return content.is_null() || (content.if_string() != nullptr && trim(content.text()).empty());
}

/// A name that is not set yet, such as `human.reply` on a first visit, lacks nothing.
bool is_set(const scope& names, const placeholder& name) {
  const value& root = names.root_of(name);
  return name.root() == "item" || root.truthy() || (!is_blank(root) && names.tainted.contains(name.root()));
}

bool finds_nothing(const scope& names, const placeholder& name) {
  return name.keys.size() > 1 && is_set(names, name) && names[name].is_null();
}

bool lacks_field(const scope& names, const placeholder& name) {
  if (!finds_nothing(names, name)) {
    return false;
  }
  const value* level = &names.root_of(name);
  for (auto key = name.keys.begin() + 1; key != name.keys.end() && level != nullptr; ++key) {
    level = level->entries().find(*key);
  }
  return level == nullptr;
}

}  // namespace

std::optional<outcome> field_scan::refusal(const state_site& site, const value& rows) {
  if (!site.checks_fields() || !site.state.over) {
    return std::nullopt;
  }
  if (!check_) {
    check_.emplace(row_fields(site.code.machines, site.state));
  }
  for (list_reader items{rows, site.chunks}; next_ < items.size() && !check_->has_seen_all(); ++next_) {
    if (const value row = items.at(next_); !is_results(rows) || !is_failed_row(row)) {
      check_->observe(row);
    }
  }
  const std::vector<diagnostic> typos = check_->findings({});
  if (typos.empty()) {
    return std::nullopt;
  }
  return failure(
      "missing-field",
      fmt::format("in state '{}', {}; {}", site.state.name, typos.front().message, typos.front().remedy.text),
      error_kind::named);
}

std::optional<outcome> refuse_attachments(const attachments& attached) {
  if (attached.missing) {
    return no_text(*attached.missing);
  }
  if (attached.pictures.size() > limits::prompt_pictures) {
    return prompt_overflow(fmt::format("the prompt shows {} pictures, and {} is the most; go `over` them",
                                       attached.pictures.size(), limits::prompt_pictures));
  }
  return std::nullopt;
}

std::optional<outcome> refuse_lost_attachments(const attachments& attached) {
  if (attached.missing || attached.pictures.empty()) {
    return refuse_attachments(attached);
  }
  return failure("a picture cannot be put into the text of an `input`",
                 "pass it whole, under a key of its own: image: \"{{item.image}}\"");
}

std::optional<outcome> refuse_row(const state_site& site, const plan& shared, const value& item) {
  for (const auto& [key, member] : item.entries()) {
    if (const unreadable* missing = member.if_unreadable()) {
      return no_text(*missing);
    }
  }
  if (!site.checks_fields() || !site.state.over) {
    return std::nullopt;
  }
  if (!shared.items_are_data && is_failed_row(item)) {
    outcome failed = failure("upstream-failed", "an earlier state left " + item.text());
    failed.inherited = true;
    return failed;
  }
  const std::vector<row_field> fields = row_fields(site.code.machines, site.state);
  if (fields.empty() ||
      !std::ranges::all_of(fields, [&](const row_field& field) { return is_blank(field.in(item)); })) {
    return std::nullopt;
  }
  return failure(fmt::format("missing-field: the row has no value for {{{{{}}}}}{}", fields.front().written,
                             fields.size() > 1 ? ", nor for any other placeholder" : ""),
                 {}, error_kind::named);
}

std::optional<outcome> refuse_empty_prompt(const state_site& site, const scope& names) {
  const std::vector<const placeholder*> reads = site.state.reads();
  if (!site.checks_fields() || reads.empty() ||
      !std::ranges::all_of(reads, [&](const placeholder* name) { return finds_nothing(names, *name); })) {
    return std::nullopt;
  }
  const placeholder& first = *reads.front();
  const value& holder = names.root_of(first);
  return failure(fmt::format("missing-field: nothing provides {{{{{}}}}}", first.path),
                 holder.if_map() != nullptr
                     ? fmt::format("'{}' has: {}", first.root(), fmt::join(holder.entries().keys(), ", "))
                     : fmt::format("'{}' is {}, which has no fields", first.root(), holder.kind_name()),
                 error_kind::named);
}

void note_missing_fields(const state_site& site, const scope& names, outcome& ended) {
  if (!site.checks_fields() || ended.status != run_status::done) {
    return;
  }
  for (const placeholder* name : site.state.reads()) {
    if (lacks_field(names, *name)) {
      ended.notes.insert(
          fmt::format("state '{}' ran without {{{{{}}}}}, which was missing", site.state.name, name->path));
    }
  }
}

}  // namespace mkfan
