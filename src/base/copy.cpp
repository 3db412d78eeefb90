#include "base/copy.hpp"

namespace markov {

HeldArray::HeldArray(const ArrayView &source, bool borrow, const Workers &workers) : view_(source) {
    if (borrow)
        return;
    storage_.emplace(source.size() * source.element_bytes());
    view_ = {storage_->data(), source.type(), source.shape(), source.name()};
    workers.for_each_block(source.rows(), source.columns(), [&](Index begin, Index end) {
        visit_type(source.type(),
                   [&]<class T>(T) { copy_rows<T, T>(source, begin, view_, begin, end - begin); });
    });
}

} // namespace markov
