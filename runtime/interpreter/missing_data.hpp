#pragma once

#include "runtime/interpreter/requests.hpp"
#include "runtime/machine/placeholder_check.hpp"

/// The language puts nothing where a placeholder finds nothing, and passes a failed row on as text. Under
/// strict rules, no call is paid for without its data.
namespace mkfan {

/// Looks through the list of an `over` for fields that no row has, and stops as soon as it has seen them all.
class field_scan {
public:
  /// After `missing_chunk`, another call goes on where this one was.
  [[nodiscard]] std::optional<outcome> refusal(const state_site& site, const value& rows);
  [[nodiscard]] std::size_t items_read() const { return next_; }

private:
  std::optional<placeholder_check> check_;
  std::size_t next_ = 0;
};

/// The failure of a prompt that would show an unreadable file, or too many pictures.
[[nodiscard]] std::optional<outcome> refuse_attachments(const attachments& attached);
/// The failure of an `input` that would make text of a picture, or of an unreadable file.
[[nodiscard]] std::optional<outcome> refuse_lost_attachments(const attachments& attached);
/// The failure of a branch whose item is unreadable, failed earlier, or has nothing that the state reads.
[[nodiscard]] std::optional<outcome> refuse_row(const state_site& site, const plan& shared,
                                                const value& item);
/// The failure of an execution whose every placeholder names a field that its value lacks.
[[nodiscard]] std::optional<outcome> refuse_empty_prompt(const state_site& site, const scope& names);
/// Notes the placeholders of that kind in an execution that is done.
void note_missing_fields(const state_site& site, const scope& names, outcome& ended);

}  // namespace mkfan
