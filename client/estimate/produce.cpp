#include "client/estimate/produce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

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
  list_extent extent{.items = static_cast<double>(list_size(rows))};
  const double numbering = numbering_chars(end, extent.items);
  for (const chunk& copies : chunks_of(rows)) {
    if (copies.count == 0) {
      continue;
    }
    const value& row = copies.resident.items()[0];
    const std::string text = is_results(row) ? "" : format_value(row, site.chunks, 0).text;
    const list_extent one = is_results(row) ? extent_of(row, end, site)
                                            : list_extent{1, static_cast<double>(count_code_points(text)),
                                                          static_cast<double>(text.size())};
    const auto count = static_cast<double>(copies.count);
    extent.items += count * (one.items - 1);
    extent.chars += count * (one.chars + numbering);
    extent.bytes += count * (one.bytes + numbering);
  }
  return extent;
}

/// `user_bytes` is the length of the user message.
demand with_repairs(const tariff& rates, const state_site& site, const model_request& request,
                    double user_bytes, wording::fold_part part) {
  const bool is_partial = wording::is_partial(part);
  const bool judges = request.call.is_judge();
  const json_schema* schema = is_partial || judges ? nullptr : site.code.find_schema(site.owner, site.state);
  const std::string system = !judges
                                 ? wording::produce_system(site.state, schema, part, request.user.has_fence())
                             : is_partial ? wording::notes_system(part)
                                          : request.call.system;
  const double bytes = static_cast<double>(system.size()) + user_bytes;
  const demand first = rates.of_call(request.call, bytes);
  if (schema == nullptr || rates.end() == bound::low) {
    return first;
  }
  const auto quoted = static_cast<double>(std::min(rates.reply_bytes(request.call), quoted_reply_chars));
  return first + rates.of_call(request.call, bytes + quoted + complaint_bytes) * schema_repairs;
}

double user_bytes(const model_request& request) {
  return static_cast<double>(request.user.render(any_nonce).size());
}

}  // namespace

demand call_demand(const tariff& rates, const state_site& site, const model_request& request) {
  return with_repairs(rates, site, request, user_bytes(request), wording::fold_part::none);
}

demand fold_demand(const tariff& rates, const state_site& site, const model_request& request,
                   const value& rows) {
  const auto limit = static_cast<double>(site.rules.value_chars);
  const std::size_t shown = format_value(rows, site.chunks, site.rules.value_chars).text.size();
  const double other_bytes = std::max(0.0, user_bytes(request) - static_cast<double>(shown));
  // A group is from half full to full. Partial results too long to pair up would stall the fold.
  const double group_chars = rates.end() == bound::low ? limit : limit / 2;
  const double partial_chars = std::min(
      limit / 2, static_cast<double>(rates.reply_bytes(request.call)) + numbering_chars(rates.end(), limit));
  demand total;
  list_extent list = extent_of(rows, rates.end(), site);
  auto part = wording::fold_part::rows;
  do {
    const double most_groups = part == wording::fold_part::rows ? list.items : std::ceil(list.items / 2);
    const double groups = std::min(most_groups, std::ceil(list.chars / group_chars));
    const demand each = with_repairs(rates, site, request, other_bytes + list.bytes / groups, part);
    total = total + rates.in_parallel(each * groups, each.seconds);
    list = {groups, groups * partial_chars, groups * partial_chars};
    part = wording::fold_part::partial_results;
  } while (list.chars > limit);
  return total + with_repairs(rates, site, request, other_bytes + list.bytes, wording::fold_part::last);
}

}  // namespace mkfan
