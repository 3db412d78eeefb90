#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace markov::cpu {

/// While it lives, results too small to be normal numbers become zero on this thread, and do not
/// take x86's slow path. Subnormal inputs keep their values. No callback may run meanwhile.
class FlushToZero {
public:
    FlushToZero(const FlushToZero &) = delete;
    FlushToZero &operator=(const FlushToZero &) = delete;

#ifdef __SSE2__
    explicit FlushToZero(bool is_on = true) {
        _mm_setcsr(is_on ? saved_ | _MM_FLUSH_ZERO_ON : saved_ & ~_MM_FLUSH_ZERO_ON);
    }
    ~FlushToZero() {
        _mm_setcsr(saved_);
    }

private:
    unsigned saved_ = _mm_getcsr();
#else
    explicit FlushToZero(bool = true) {}
    ~FlushToZero() {}
#endif
};

} // namespace markov::cpu
