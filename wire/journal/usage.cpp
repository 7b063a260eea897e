#include "wire/journal/usage.hpp"

namespace mkfan {

void add_usage(pb::Usage& sum, const pb::Usage& more, std::int64_t times) {
  sum.set_input_tokens(sum.input_tokens() + times * more.input_tokens());
  sum.set_output_tokens(sum.output_tokens() + times * more.output_tokens());
  sum.set_cached_tokens(sum.cached_tokens() + times * more.cached_tokens());
  sum.set_cache_write_tokens(sum.cache_write_tokens() + times * more.cache_write_tokens());
  sum.set_forgone_tokens(sum.forgone_tokens() + times * more.forgone_tokens());
  sum.set_priced_tokens(sum.priced_tokens() + times * more.priced_tokens());
  sum.set_nano_usd(sum.nano_usd() + times * more.nano_usd());
  sum.set_replies(sum.replies() + times * more.replies());
  if (more.has_saved()) {
    pb::Savings& saved = *sum.mutable_saved();
    saved.set_cache(saved.cache() + times * more.saved().cache());
    saved.set_pack(saved.pack() + times * more.saved().pack());
    saved.set_prefix_cache(saved.prefix_cache() + times * more.saved().prefix_cache());
    saved.set_batch(saved.batch() + times * more.saved().batch());
  }
}

}  // namespace mkfan
