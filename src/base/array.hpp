// A checked view of the caller's memory.
#pragma once

#include "base/error.hpp"
#include "base/numbers.hpp"

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace markov {

using Shape = std::vector<Index>;

/// As "3 x 4".
std::string shape_text(const Shape &shape);

/// Calls `visitor` with a zero of the C++ type that `type` names.
template <class Visitor>
decltype(auto) visit_type(markov_type type, const Visitor &visitor) {
    switch (type) {
    case MARKOV_FLOAT32:
        return visitor(float{});
    case MARKOV_INT64:
        return visitor(std::int64_t{});
    case MARKOV_INT32:
        return visitor(std::int32_t{});
    case MARKOV_INT16:
        return visitor(std::int16_t{});
    case MARKOV_INT8:
        return visitor(std::int8_t{});
    case MARKOV_UINT8:
        return visitor(std::uint8_t{});
    default:
        return visitor(double{});
    }
}

/// Strided elements need not be aligned, so they are copied as bytes.
template <class T>
T load_element(const std::byte *address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
void store_element(std::byte *address, T value) {
    std::memcpy(address, &value, sizeof value);
}

/// The two-index members treat a vector as one column.
class ArrayView {
public:
    ArrayView() = default;

    /// Checks the descriptor. `name` is used in messages and must outlive the view.
    ArrayView(const markov_array *array, std::string_view name);

    /// Views packed memory of the library's own.
    ArrayView(const void *data, markov_type type, const Shape &shape, std::string_view name);

    /// As the constructor, and refuses strides that would put two results in one place.
    static ArrayView output(const markov_array *array, std::string_view name);

    std::string_view name() const { return name_; }
    markov_type type() const { return type_; }
    bool holds_reals() const { return type_ == MARKOV_FLOAT64 || type_ == MARKOV_FLOAT32; }
    Index element_bytes() const;
    /// The largest integer up to which every integer fits the element type.
    double largest_integer() const;

    int rank() const { return rank_; }
    Shape shape() const { return {shape_.begin(), shape_.begin() + rank_}; }
    Index rows() const { return shape_[0]; }
    Index columns() const { return shape_[1]; }
    Index size() const { return shape_[0] * shape_[1] * shape_[2] * shape_[3]; }
    Index row_stride() const { return strides_[0]; }
    Index column_stride() const { return strides_[1]; }
    /// Of the last dimension.
    Index last_extent() const { return shape_[rank_ > 0 ? rank_ - 1 : 0]; }
    Index last_stride() const { return strides_[rank_ > 0 ? rank_ - 1 : 0]; }
    /// Whether the elements lie in C order without gaps.
    bool is_packed() const;

    /// Whether both are packed and share memory. Strided arrays may interleave without doing so.
    bool plainly_overlaps(const ArrayView &other) const;

    /// Refuses any other shape; dimensions of extent 1 may be left out or added.
    void require_shape(const Shape &expected) const;
    void require_reals() const;
    void require_integers_up_to(Index largest) const;

    /// The same elements as a packed or strided matrix. Requires require_shape({rows, columns}).
    ArrayView as_matrix(Index rows, Index columns) const;

    std::byte *address(Index row, Index column = 0) const {
        return data_ + row * strides_[0] + column * strides_[1];
    }
    /// Of the element at a C-order position.
    std::byte *address_of_position(Index position) const;
    double at(Index row, Index column = 0) const;
    void set(Index row, Index column, double value) const;
    void read_row(Index row, double *values) const;
    void write_row(Index row, const double *values) const;

    /// All elements, in C order.
    std::vector<double> read_all() const;
    void write_all(std::span<const double> values) const;

    /// Names the element at a C-order position, as "name[1][2]".
    std::string place(Index position) const;

private:
    void pack_strides();

    std::byte *data_ = nullptr;
    markov_type type_ = MARKOV_FLOAT64;
    int rank_ = 0;
    std::array<Index, MARKOV_MAX_RANK> shape_{1, 1, 1, 1};
    std::array<Index, MARKOV_MAX_RANK> strides_{};
    std::string_view name_;
};

} // namespace markov
