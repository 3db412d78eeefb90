#include "capi/collective_call.hpp"

namespace markov {
namespace {

/// Calls visit(address) for each element of a strided array that has some, in C order.
template <class Visit>
void visit_elements(const markov_array &array, const Visit &visit) {
    std::array<Index, MARKOV_MAX_RANK> index{};
    Index offset = 0;
    for (int axis = 0; axis >= 0;) {
        visit(static_cast<std::byte *>(array.data) + offset);
        for (axis = array.rank - 1; axis >= 0 && ++index[axis] == array.shape[axis]; --axis) {
            offset -= (index[axis] - 1) * array.strides[axis];
            index[axis] = 0;
        }
        if (axis >= 0)
            offset += array.strides[axis];
    }
}

} // namespace

const Executor &required_executor(const markov_executor *handle) {
    return *required(handle, "executor").executor;
}

ArrayView read_rows(const markov_array *array, std::string_view name) {
    const ArrayView view(array, name);
    if (view.rank() < 1 || view.rank() > 2)
        reject(name, " has shape ", shape_text(view.shape()), ", but must be a vector or a matrix");
    return view;
}

std::span<const std::byte> packed_bytes(const markov_array &array, const ArrayView &view,
                                        std::vector<std::byte> &copy) {
    const auto width = static_cast<std::size_t>(view.element_bytes());
    if (view.size() == 0 || view.is_packed())
        return {view.address(0), view.size() * width};
    copy.resize(view.size() * width);
    std::byte *next = copy.data();
    visit_elements(array,
                   [&](const std::byte *element) { next = std::copy_n(element, width, next); });
    return copy;
}

void unpack_bytes(const std::byte *bytes, const markov_array &array, const ArrayView &view) {
    const Index width = view.element_bytes();
    if (view.size() == 0 || view.is_packed()) {
        std::copy_n(bytes, view.size() * width, view.address(0));
        return;
    }
    visit_elements(array, [&](std::byte *element) {
        std::copy_n(bytes, width, element);
        bytes += width;
    });
}

std::string_view type_name(markov_type type) {
    constexpr std::array names{"float64", "float32", "int64", "int32", "int16", "int8", "uint8"};
    return names.at(type - MARKOV_FLOAT64);
}

} // namespace markov
