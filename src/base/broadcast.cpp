#include "base/broadcast.hpp"

namespace markov {

Broadcast::Broadcast(const ArrayView &array, const Shape &shape) {
    Shape given = array.shape();
    Shape wanted = shape;
    for (Index step = 1; !given.empty() || !wanted.empty();) {
        const auto take_last = [](Shape &extents) {
            const Index extent = extents.empty() ? 1 : extents.back();
            extents.resize(extents.size() - (extents.empty() ? 0 : 1));
            return extent;
        };
        const Index from = take_last(given);
        const Index to = take_last(wanted);
        if (from != 1 && from != to)
            reject(array.name(), " has shape ", shape_text(array.shape()),
                   ", which does not broadcast to ", shape_text(shape));
        axes_.push_back({to, from == 1 ? 0 : step});
        repeats_ = repeats_ || from != to;
        step *= from;
    }
    values_ = array.read_all();
}

Index Broadcast::source(Index position) const {
    if (!repeats_ || values_.size() == 1)
        return repeats_ ? 0 : position;
    Index result = 0;
    for (const auto &[extent, step] : axes_) {
        result += position % extent * step;
        position /= extent;
    }
    return result;
}

} // namespace markov
