#include "client/rewind/rehearsal.hpp"

#include <algorithm>

#include "client/rewind/precedents.hpp"
#include "client/rewind/understudy.hpp"
#include "runtime/interpreter/pack.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/content_writer.hpp"
#include "wire/journal/history.hpp"
#include "wire/journal/seeding.hpp"
#include "wire/journal/spares.hpp"
#include "wire/journal/tally.hpp"
#include "wire/lists/stored_lists.hpp"

namespace mkfan {
namespace {

/// A group's outcomes as its parent gets them, in flat memory.
class outcome_merger {
public:
  explicit outcome_merger(content_writer& writer) : writer_{writer} {}

  void add(const pb::Outcome& ended) {
    results_.add(ended.result());
    traces_.add(ended.trace());
    reasonings_.add(ended.reasoning());
    writer_.flush();
    merged_.usage += {ended.input_tokens(), ended.output_tokens()};
    if (merged_.truncated_by.empty()) {
      merged_.truncated_by = ended.truncated_by();
    }
    if (ended.status() != pb::DONE && !merged_.first_failure) {
      merged_.first_failure = decode_outcome(ended);
    }
  }

  [[nodiscard]] group_result finish() && {
    merged_.results = decode_chunks(std::move(results_).finish());
    merged_.traces = decode_chunks(std::move(traces_).finish());
    merged_.reasonings = decode_chunks(std::move(reasonings_).finish());
    writer_.flush();
    return std::move(merged_);
  }

private:
  content_writer& writer_;
  chunk_writer results_{writer_.blobs()};
  chunk_writer traces_{writer_.blobs()};
  chunk_writer reasonings_{writer_.blobs()};
  group_result merged_;
};

class rehearsal {
public:
  rehearsal(run_reader& reader, const std::shared_ptr<blob_store>& blobs, const pb::Limits& limits)
      : reader_{reader}, writer_{blobs, reader.id()}, lists_{blobs, reader.id()}, pack_size_{limits.pack()} {}

  [[nodiscard]] rehearsed_calls run(const pb::Group& root) {
    const open_group planned{root};
    group_view seeded{planned, reader_.content()};
    group_view before = reader_.root();
    const part top{.past = seeded.started(0).value(),
                   .guide = {std::make_shared<const task_record>(reader_.task(before, 0)), nullptr}};
    static_cast<void>(run_task(reader_.content().load_plan(root.plan()), 0, {}, top));
    return counted_;
  }

private:
  /// One task, as it starts.
  struct part {
    pb::Started past;
    precedents guide;
    bool is_later = false;
    std::uint64_t* packed_rows = nullptr;  ///< Counts its first call instead, if that suits a pack.
  };

  pb::Outcome run_task(std::shared_ptr<const plan> shared, std::uint64_t index, value item, part own) {
    task running = restore_task(std::move(shared), index, std::move(item), own.past.history());
    std::map<std::pair<call_kind, std::string>, std::size_t> asked_before;
    const auto count = [&](const call_request& asked) {
      return asked_before[{asked.id.kind, asked.id.state}]++;
    };
    for (;;) {
      request next =
          running.advance(reader_.content(), [&](const call_request& asked, std::size_t) { count(asked); });
      if (const auto* call = std::get_if<call_request>(&next)) {
        running.give(answer_call(*call, count(*call), own));
      } else if (auto* opening = std::get_if<group_request>(&next)) {
        const bool is_redone = own.past.next().label() == opening->label;
        running.give(run_group(std::move(*opening), own));
        own.is_later = own.is_later || is_redone;
      } else {
        return encode_outcome(std::get<outcome>(next));
      }
    }
  }

  answer answer_call(const call_request& asked, std::size_t earlier, part& own) {
    pb::RequestId id;
    encode_request_id(asked.id, id);
    if (const std::optional<pb::Call> spare = take_spare(*own.past.mutable_spares(), id)) {
      return decode_call(*spare);
    }
    const pb::Call* precedent = own.guide.call_like(asked.id, earlier);
    if (const auto* model = std::get_if<model_request>(&asked.what)) {
      const bool is_packed = own.packed_rows != nullptr && suits_a_pack(*model);
      is_packed ? static_cast<void>(++*own.packed_rows) : add_calls(1, own.is_later);
      add_cost(precedent, is_packed);
    }
    return understudy_.answer(asked, precedent);
  }

  group_result run_group(group_request opening, const part& parent) {
    pb::Group header = encode_opening(opening, writer_.blobs());
    writer_.flush();
    add_seeds(parent.past, header);
    const bool packs = pack_size_ > 1 && works_on_rows(header) && !header.items().empty();
    const open_group opened{std::move(header)};
    group_view seeded{opened, reader_.content()};
    std::optional<group_view> before = parent.guide.own_group(reader_, opening.label);
    const precedents::record_ref peer = parent.guide.peer_in(reader_, opening.label);
    const auto shared = std::make_shared<const plan>(std::move(opening.shared));

    outcome_merger merged{writer_};
    std::uint64_t packed_rows = 0;
    const std::uint64_t calls_before = counted_.all;
    for (std::uint64_t index = 0; index < opening.width; ++index) {
      if (const std::optional<pb::Row> kept = seeded.whole_row(index)) {
        merged.add(kept->outcome());
        continue;
      }
      const bool has_run = before && index < before->header().width();
      part own{
          .past = seeded.started(index).value_or(pb::Started{}),
          .guide = {has_run ? std::make_shared<const task_record>(reader_.task(*before, index)) : nullptr,
                    peer},
          .is_later = parent.is_later};
      // The length of a new reply can move the bounds of each later part of a fold.
      if (shared->kind == plan_kind::fold && parent.is_later && counted_.all > calls_before) {
        own.past.clear_spares();
      }
      own.packed_rows = packs && may_join_a_pack(own.past) ? &packed_rows : nullptr;
      merged.add(run_task(shared, index, seeded.item(index), std::move(own)));
    }
    add_calls(packs ? (packed_rows + pack_size_ - 1) / pack_size_ : 0, parent.is_later);
    return std::move(merged).finish();
  }

  void add_calls(std::uint64_t calls, bool is_later) {
    counted_.all += calls;
    counted_.later += is_later ? calls : 0;
  }

  /// A row that had a share of a pack and now goes alone pays for the instructions too, so at most for all
  /// that the pack did.
  void add_cost(const pb::Call* precedent, bool is_packed) {
    if (precedent == nullptr || precedent->nano_usd() == 0) {
      counted_.unpriced += is_packed ? 1.0 / pack_size_ : 1;
    } else {
      counted_.nano_usd += precedent->nano_usd() * (is_packed ? 1 : std::max(1U, precedent->packed()));
    }
  }

  run_reader& reader_;
  content_writer writer_;
  stored_lists lists_;
  understudy understudy_{lists_};
  std::uint32_t pack_size_;
  rehearsed_calls counted_;
};

}  // namespace

rehearsed_calls rehearse(run_reader& reader, const std::shared_ptr<blob_store>& blobs, const pb::Group& root,
                         const pb::Limits& limits) {
  return rehearsal{reader, blobs, limits}.run(root);
}

}  // namespace mkfan
