#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
#endif

/// Tells ThreadSanitizer of an order that a library keeps where it cannot see. In other builds these do
/// nothing.
namespace mkfan {

/// What this thread has done so far comes before whatever follows a later `happens_after(token)`.
inline void happens_before([[maybe_unused]] void* token) {
#ifdef __SANITIZE_THREAD__
  __tsan_release(token);
#endif
}

inline void happens_after([[maybe_unused]] void* token) {
#ifdef __SANITIZE_THREAD__
  __tsan_acquire(token);
#endif
}

/// The sections of one token never overlap.
class ordered_section {
public:
  explicit ordered_section(void* token) : token_{token} { happens_after(token_); }
  ordered_section(const ordered_section&) = delete;
  ordered_section& operator=(const ordered_section&) = delete;
  ~ordered_section() { happens_before(token_); }

private:
  void* token_;
};

/// While it lives, this thread's reads and writes are not checked.
struct [[maybe_unused]] unchecked_section {
#ifdef __SANITIZE_THREAD__
  unchecked_section() {
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  }
  ~unchecked_section() {
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
  }
#endif
};

}  // namespace mkfan
