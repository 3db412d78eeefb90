#include "base/elements.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Calls copy(address, stride, done, count) for each run of evenly spaced elements.
template <class Element, class Copy>
void for_each_run(const ArrayView &array, Index first, Index count, const Copy &copy) {
    constexpr Index bytes = sizeof(Element);
    if (array.is_packed())
        return copy(array.address(0) + first * bytes, std::integral_constant<Index, bytes>(),
                    Index{0}, count);
    const Index run = array.last_extent();
    for (Index done = 0; done < count;) {
        const Index taken = std::min(run - (first + done) % run, count - done);
        copy(array.address_of_position(first + done), array.last_stride(), done, taken);
        done += taken;
    }
}

} // namespace

template <class Real>
void read_elements(const ArrayView &source, Index first, Index count, Real *target) {
    visit_type(source.type(), [&]<class Element>(Element) {
        for_each_run<Element>(
            source, first, count, [=](const std::byte *from, auto stride, Index done, Index taken) {
                for (Index at = 0; at < taken; ++at)
                    target[done + at] =
                        static_cast<Real>(load_element<Element>(from + at * stride));
            });
    });
}

template <class Real>
void write_elements(const Real *source, Index first, Index count, const ArrayView &target) {
    const auto write_as = [&]<class Element>(Element) {
        for_each_run<Element>(
            target, first, count, [=](std::byte *to, auto stride, Index done, Index taken) {
                for (Index at = 0; at < taken; ++at)
                    store_element(to + at * stride, static_cast<Element>(source[done + at]));
            });
    };
    if (target.type() == MARKOV_FLOAT32)
        write_as(float{});
    else
        write_as(double{});
}

template void read_elements(const ArrayView &, Index, Index, float *);
template void read_elements(const ArrayView &, Index, Index, double *);
template void write_elements(const float *, Index, Index, const ArrayView &);
template void write_elements(const double *, Index, Index, const ArrayView &);

} // namespace markov
