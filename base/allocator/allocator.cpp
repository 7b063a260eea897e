#include <mimalloc.h>

namespace {

// By default freed pages go back to the kernel after 25 ms, and a busy run then faults them in again.
[[gnu::constructor]] void keep_freed_pages_for_a_second() {
  mi_option_set_default(mi_option_decommit_delay, 1000);
}

}  // namespace
