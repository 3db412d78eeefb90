#include "backend/opencl/matrix.hpp"

#include "backend/lanes/sparse_rows.hpp"
#include "backend/opencl/transit.hpp"
#include "base/copy.hpp"

namespace markov::opencl {
namespace {

/// A smaller matrix does not repay building the program that packs it.
constexpr Index least_states_packed_on_device = 512;

struct MatrixCopy {
    Buffer buffer;
};

template <class Real>
Buffer pack_on_host(const DeviceMatrix &matrix, MatrixForm form) {
    const auto values =
        padded_matrix<Real>(matrix.transitions, form, matrix.pitch, matrix.context.progress);
    return matrix.device->allocate(std::ssize(values) * Index{sizeof(Real)}, values.data());
}

/// As kernels/sparse_rows.cl reads it.
template <class Real>
Buffer pack_sparse(const DeviceMatrix &matrix, MatrixForm form) {
    const SparseRows<Real> rows(matrix.transitions, form, matrix.pitch, 1);
    std::vector<std::byte> bytes;
    for (const auto part :
         {std::as_bytes(std::span(rows.starts)), std::as_bytes(std::span(rows.weights)),
          std::as_bytes(std::span(rows.columns))})
        bytes.insert(bytes.end(), part.begin(), part.end());
    return matrix.device->allocate(std::ssize(bytes), bytes.data());
}

/// The host only copies the stored rows. The device divides, encodes, pads and transposes them.
template <class Real>
Buffer pack_on_device(const DeviceMatrix &matrix, MatrixForm form) {
    Device &device = *matrix.device;
    const ArrayView &stored = matrix.transitions.stored();
    const Index states = stored.rows();
    const Index pitch = matrix.pitch;
    const bool sends_floats = stored.type() == MARKOV_FLOAT32;
    const ArrayView sent_row(nullptr, sends_floats ? MARKOV_FLOAT32 : MARKOV_FLOAT64, {states}, "");
    const auto fill = [&](Index first, Index rows, void *host) {
        const ArrayView piece(host, sent_row.type(), {rows, states}, "");
        visit_type(stored.type(), [&]<class T>(T) {
            using Sent = std::conditional_t<std::is_same_v<T, float>, float, double>;
            copy_rows<T, Sent>(stored, first, piece, 0, rows);
        });
    };

    const Buffer divisors =
        device.allocate(states * Index{sizeof(double)}, matrix.transitions.divisors().data());
    Buffer packed = device.allocate(pitch * pitch * Index{sizeof(Real)});
    const auto pack = [&](Index first, Index rows, const Buffer &piece) {
        const Index padded_rows = first + rows == states ? pitch - first : rows;
        device.launch(
            "pack", "pack_rows", {padded_rows * pitch}, piece, cl_int{sends_floats}, divisors,
            as_int(first), as_int(padded_rows), as_int(states), as_int(pitch),
            cl_int{form.transposed}, cl_int{form.encoding == Encoding::logarithm},
            form.encoding == Encoding::gained ? cl_double{ScaledLimits<Real>::gain} : 1,
            form.encoding == Encoding::gained ? cl_double{ScaledLimits<Real>::least_gained} : 0,
            cl_int{std::is_same_v<Real, float>}, packed);
    };
    device.lease_transit()->upload({device, matrix.context}, states,
                                   states * sent_row.element_bytes(), fill, pack);
    return packed;
}

} // namespace

Index DeviceMatrix::bytes() const {
    return transitions.is_sparse()
               ? (pitch + 1) * Index{sizeof(cl_long)} +
                     transitions.entries() * (bytes_of(precision) + Index{sizeof(cl_int)})
               : pitch * pitch * bytes_of(precision);
}

const Buffer &DeviceMatrix::in_form(MatrixForm form) const {
    const auto padding = static_cast<int>(pitch - transitions.states());
    const int variant = (padding * 2 + static_cast<int>(precision)) * 8 + form.variant();
    const auto upload = [&]<class Real>(Real) {
        if (transitions.is_sparse())
            return MatrixCopy{pack_sparse<Real>(*this, form)};
        return MatrixCopy{transitions.states() < least_states_packed_on_device
                              ? pack_on_host<Real>(*this, form)
                              : pack_on_device<Real>(*this, form)};
    };
    return copies
        .get<MatrixCopy>(device, variant, [&] { return visit_precision(precision, upload); })
        ->buffer;
}

} // namespace markov::opencl
