#include "client/estimate/produce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "client/estimate/rows.hpp"
#include "runtime/interpreter/text_cutter.hpp"

namespace mkfan {
namespace {

constexpr std::string_view any_nonce = "0123456789ab";
constexpr double complaint_bytes = 400;  ///< Why a reply was rejected, with the words around that.

/// A list as its numbered lines show it.
struct list_extent {
  double items = 0;
  double chars = 0;
  double bytes = 0;
};

double numbering_chars(bound end, double items) {
  return 3 + (end == bound::low ? 1 : static_cast<double>(fmt::formatted_size("{:.0f}", items)));
}

list_extent extent_of(const value& rows, bound end, const state_site& site) {
  if (rows.if_string() != nullptr) {
    return {1, static_cast<double>(count_code_points(rows.text())), static_cast<double>(rows.text().size())};
  }
  list_extent extent;
  const double numbering = numbering_chars(end, static_cast<double>(list_size(rows)));
  const auto add = [&](const value& row, std::size_t copies) {
    const list_extent one =
        extent_of(is_results(row) ? row : format_value(row, site.chunks, 0).text, end, site);
    const auto count = static_cast<double>(copies);
    extent.items += count * one.items;
    extent.chars += count * (one.chars + numbering);
    extent.bytes += count * (one.bytes + numbering);
  };
  for (const chunk& each : chunks_of(rows)) {
    if (holds_copies(each)) {
      add(each.resident.items().front(), each.count);
      continue;
    }
    list_reader items{chunked_list{{each}}, site.chunks};
    for (std::size_t index = 0; index < items.size(); ++index) {
      add(items.at(index), 1);
    }
  }
  return extent;
}

/// `user_bytes` is the length of the user message.
demand with_repairs(const tariff& rates, const state_site& site, const model_request& request, company among,
                    double user_bytes, wording::fold_part part,
                    fold_subject subject = fold_subject::results) {
  const bool is_partial = wording::is_partial(part);
  const bool judges = request.call.is_judge();
  const json_schema* schema = is_partial || judges ? nullptr : site.code.find_schema(site.owner, site.state);
  const std::string system =
      !judges      ? wording::produce_system(site.state, schema, part, request.user.has_fence(), subject).text
      : is_partial ? wording::notes_system(part)
                   : request.call.system;
  const double bytes = static_cast<double>(system.size()) + user_bytes;
  among.system_bytes = system.size();
  const demand first = rates.of_call(request.call, bytes, among);
  if (schema == nullptr || rates.end() == bound::low) {
    return first;
  }
  const auto quoted = static_cast<double>(std::min(rates.reply_bytes(request.call), quoted_reply_chars));
  among.packable = 1;
  return first + rates.of_call(request.call, bytes + quoted + complaint_bytes, among) * schema_repairs;
}

}  // namespace

double user_bytes(const model_request& request) {
  return static_cast<double>(request.user.render(any_nonce).size());
}

demand call_demand(const tariff& rates, const state_site& site, const model_request& request,
                   const company& among) {
  return with_repairs(rates, site, request, among, user_bytes(request), wording::fold_part::none);
}

demand fold_demand(const tariff& rates, const state_site& site, const model_request& request,
                   const skipped_fold& fold, bool in_fan_out) {
  const company among{in_fan_out};
  const value& rows = fold.content;
  const auto limit = static_cast<double>(fold.limit);
  const std::size_t shown = format_value(rows, site.chunks, fold.first_limit).text.size();
  const double other_bytes = std::max(0.0, user_bytes(request) - static_cast<double>(shown));
  // A group is from half full to full. Partial results too long to pair up would stall the fold.
  const double fill = rates.end() == bound::low ? 1 : 0.5;
  const double partial_chars = std::min(
      limit / 2, static_cast<double>(rates.reply_bytes(request.call)) + numbering_chars(rates.end(), limit));
  demand total;
  list_extent list = extent_of(rows, rates.end(), site);
  const double first_groups =
      rows.is_list()
          ? std::min(list.items, std::ceil(list.chars / (static_cast<double>(fold.first_limit) * fill)))
          : static_cast<double>(cut_text(rows.text(), fold.first_limit).size());
  auto part = wording::fold_part::rows;
  do {
    const double groups = part == wording::fold_part::rows
                              ? first_groups
                              : std::min(std::ceil(list.items / 2), std::ceil(list.chars / (limit * fill)));
    const demand each =
        with_repairs(rates, site, request, among, other_bytes + list.bytes / groups, part, fold.subject);
    total = total + rates.in_parallel(each * groups, each.seconds);
    list = {groups, groups * partial_chars, groups * partial_chars};
    part = wording::fold_part::partial_results;
  } while (list.chars > limit);
  return total + with_repairs(rates, site, request, among, other_bytes + list.bytes, wording::fold_part::last,
                              fold.subject);
}

}  // namespace mkfan
