#pragma once

#include <mutex>
#include <optional>

namespace markov {

/// A value that an immutable, shared object works out on first use.
template <class T>
class Lazy {
public:
    template <class Make>
    const T &get(const Make &make) const {
        const std::lock_guard lock(mutex_);
        if (!value_)
            value_.emplace(make());
        return *value_;
    }

private:
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

} // namespace markov
