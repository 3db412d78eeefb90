#pragma once

#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

namespace markov {

/// The forms of one host value that back ends have prepared: packed for SIMD, or on a device.
class Copies {
public:
    /// The copy of type Copy that `owner` knows as `variant`. `make` builds it on first use.
    template <class Copy, class Make>
    std::shared_ptr<const Copy> get(const std::shared_ptr<const void> &owner, int variant,
                                    const Make &make) const {
        const auto find = [&]() -> std::shared_ptr<const Copy> {
            for (const Entry &entry : entries_)
                if (entry.owner == owner && entry.type == typeid(Copy) && entry.variant == variant)
                    return std::static_pointer_cast<const Copy>(entry.copy);
            return nullptr;
        };
        std::unique_lock lock(mutex_);
        if (auto known = find())
            return known;
        // Building may run the progress callback, which may use this value too.
        lock.unlock();
        auto copy = std::make_shared<const Copy>(make());
        lock.lock();
        if (auto known = find())
            return known;
        entries_.push_back({owner, typeid(Copy), variant, copy});
        return copy;
    }

private:
    struct Entry {
        /// Null for host memory. A device is kept alive, so that its address is never reused.
        std::shared_ptr<const void> owner;
        std::type_index type;
        int variant;
        std::shared_ptr<const void> copy;
    };

    mutable std::mutex mutex_;
    mutable std::vector<Entry> entries_;
};

/// An immutable host value, and its copies for as long as it lives.
template <class T>
struct Resident {
    template <class... Arguments>
    explicit Resident(Arguments &&...arguments) : value(std::forward<Arguments>(arguments)...) {}

    const T value;
    Copies copies;
};

} // namespace markov
