#include "base/array.hpp"

#include <algorithm>
#include <functional>

namespace markov {
namespace {

/// Keeps every count of bytes or elements far from overflow.
constexpr Index most_elements = Index{1} << 56;

Shape without_ones(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

} // namespace

std::string shape_text(const Shape &shape) {
    std::string result;
    for (const Index extent : shape)
        result += text(result.empty() ? "" : " x ", extent);
    return result.empty() ? "() (a scalar)" : result;
}

ArrayView::ArrayView(const markov_array *array, std::string_view name) : name_(name) {
    if (array == nullptr)
        reject(name, " is NULL");
    if (array->type < MARKOV_FLOAT64 || array->type > MARKOV_UINT8)
        reject(name, ".type is ", array->type, ", which is no markov_type");
    if (array->rank < 0 || array->rank > MARKOV_MAX_RANK)
        reject(name, ".rank is ", array->rank, ", but must be from 0 to ", MARKOV_MAX_RANK);
    data_ = static_cast<std::byte *>(array->data);
    type_ = static_cast<markov_type>(array->type);
    rank_ = array->rank;
    Index elements = 1;
    for (int axis = 0; axis < rank_; ++axis) {
        const Index extent = array->shape[axis];
        if (extent < 0 || extent > most_elements / elements)
            reject(name, ".shape[", axis, "] is ", extent, ", which is negative or too large");
        elements *= std::max<Index>(extent, 1);
        shape_[axis] = extent;
        strides_[axis] = array->strides[axis];
    }
    if (data_ == nullptr && size() > 0)
        reject(name, ".data is NULL");
    if (std::ranges::all_of(strides_, [](Index stride) { return stride == 0; }))
        pack_strides();
}

ArrayView::ArrayView(const void *data, markov_type type, const Shape &shape, std::string_view name)
    : data_(static_cast<std::byte *>(const_cast<void *>(data))), type_(type),
      rank_(static_cast<int>(shape.size())), name_(name) {
    std::ranges::copy(shape, shape_.begin());
    pack_strides();
}

ArrayView ArrayView::output(const markov_array *array, std::string_view name) {
    const ArrayView view(array, name);
    for (int axis = 0; axis < view.rank_ && view.size() > 0; ++axis)
        if (view.shape_[axis] > 1 && std::abs(view.strides_[axis]) < view.element_bytes())
            reject(name, ".strides[", axis, "] is ", view.strides_[axis],
                   ", so its elements overlap");
    return view;
}

void ArrayView::pack_strides() {
    Index stride = element_bytes();
    for (int axis = MARKOV_MAX_RANK - 1; axis >= 0; --axis) {
        strides_[axis] = stride;
        stride *= shape_[axis];
    }
}

Index ArrayView::element_bytes() const {
    return visit_type(type_, [](auto zero) { return static_cast<Index>(sizeof zero); });
}

double ArrayView::largest_integer() const {
    return visit_type(type_, []<class T>(T) {
        return std::ldexp(1.0, std::min(std::numeric_limits<T>::digits, 53)) - 1;
    });
}

bool ArrayView::is_packed() const {
    Index stride = element_bytes();
    for (int axis = rank_ - 1; axis >= 0; --axis) {
        if (shape_[axis] > 1 && strides_[axis] != stride)
            return false;
        stride *= shape_[axis];
    }
    return true;
}

bool ArrayView::plainly_overlaps(const ArrayView &other) const {
    const auto begins_within = [](const ArrayView &a, const ArrayView &b) {
        return std::less_equal()(b.data_, a.data_) &&
               std::less()(a.data_, b.data_ + b.size() * b.element_bytes());
    };
    return size() > 0 && other.size() > 0 && is_packed() && other.is_packed() &&
           (begins_within(*this, other) || begins_within(other, *this));
}

void ArrayView::require_shape(const Shape &expected) const {
    if (without_ones(shape()) != without_ones(expected))
        reject(name_, " has shape ", shape_text(shape()), ", but must have shape ",
               shape_text(expected));
}

void ArrayView::require_reals() const {
    if (!holds_reals())
        reject(name_, ".type must be MARKOV_FLOAT64 or MARKOV_FLOAT32");
}

void ArrayView::require_integers_up_to(Index largest) const {
    if (holds_reals() || largest_integer() < static_cast<double>(largest))
        reject(name_, ".type must be an integer type that holds ", largest);
}

ArrayView ArrayView::as_matrix(Index rows, Index columns) const {
    require_shape({rows, columns});
    ArrayView matrix(data_, type_, {rows, columns}, name_);
    int target = rows == 1 ? 1 : 0;
    for (int axis = 0; axis < rank_; ++axis)
        if (shape_[axis] != 1)
            matrix.strides_[target++] = strides_[axis];
    return matrix;
}

double ArrayView::at(Index row, Index column) const {
    return visit_type(type_, [&]<class T>(T) {
        return static_cast<double>(load_element<T>(address(row, column)));
    });
}

void ArrayView::set(Index row, Index column, double value) const {
    visit_type(type_,
               [&]<class T>(T) { store_element(address(row, column), static_cast<T>(value)); });
}

void ArrayView::read_row(Index row, double *values) const {
    visit_type(type_, [&]<class T>(T) {
        const auto read = [&, first = address(row), count = columns()](Index stride) {
            for (Index column = 0; column < count; ++column)
                values[column] = static_cast<double>(load_element<T>(first + column * stride));
        };
        // A constant stride is vectorised.
        column_stride() == sizeof(T) ? read(sizeof(T)) : read(column_stride());
    });
}

void ArrayView::write_row(Index row, const double *values) const {
    visit_type(type_, [&]<class T>(T) {
        for (Index column = 0; column < columns(); ++column)
            store_element(address(row, column), static_cast<T>(values[column]));
    });
}

std::byte *ArrayView::address_of_position(Index position) const {
    std::byte *address = data_;
    for (int axis = rank_ - 1; axis >= 0; --axis) {
        address += position % shape_[axis] * strides_[axis];
        position /= shape_[axis];
    }
    return address;
}

std::vector<double> ArrayView::read_all() const {
    std::vector<double> values(size());
    visit_type(type_, [&]<class T>(T) {
        for (Index position = 0; position < size(); ++position)
            values[position] = static_cast<double>(load_element<T>(address_of_position(position)));
    });
    return values;
}

void ArrayView::write_all(std::span<const double> values) const {
    if (type_ == MARKOV_FLOAT64 && size() > 0 && is_packed()) {
        std::memmove(data_, values.data(), size() * sizeof(double));
        return;
    }
    visit_type(type_, [&]<class T>(T) {
        for (Index position = 0; position < size(); ++position)
            store_element(address_of_position(position), static_cast<T>(values[position]));
    });
}

std::string ArrayView::place(Index position) const {
    std::string indices;
    for (int axis = rank_ - 1; axis >= 0; --axis) {
        indices.insert(0, text("[", position % shape_[axis], "]"));
        position /= shape_[axis];
    }
    return text(name_, indices);
}

} // namespace markov
