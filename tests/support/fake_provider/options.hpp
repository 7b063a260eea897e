#pragma once

#include <cstdint>
#include <string>

namespace fake {

/// The usage text in main.cpp describes each. A zero turns its fault or limit off.
struct options {
  std::uint32_t port = 0;
  std::uint32_t tokens_in = 10;
  std::uint32_t tokens_out = 5;
  std::uint32_t latency_ms = 0;
  std::uint32_t jitter_ms = 0;
  std::uint32_t seed = 1;
  std::uint32_t slow_every = 0;
  std::uint32_t slow_ms = 0;
  std::uint32_t fail_every = 0;
  std::uint32_t drop_every = 0;
  std::uint32_t cut_every = 0;
  std::uint32_t up_ms = 0;
  std::uint32_t down_ms = 0;
  std::uint32_t rps = 0;
  std::uint32_t max_concurrent = 0;
  std::string fail_matching;
  std::string require_key;
};

}  // namespace fake
