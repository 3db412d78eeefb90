#include "backend/opencl/matrix.hpp"

namespace markov::opencl {
namespace {

struct MatrixCopy {
    Buffer buffer;
};

} // namespace

const Buffer &DeviceMatrix::in_form(MatrixForm form) const {
    const auto padding = static_cast<int>(pitch - transitions.states());
    const int variant = (padding * 2 + static_cast<int>(precision)) * 8 + form.variant();
    const auto upload = [&]<class Real>(Real) {
        const auto values = padded_matrix<Real>(transitions, form, pitch, context.progress);
        return MatrixCopy{
            device->allocate(std::ssize(values) * bytes_of(precision), values.data())};
    };
    return copies
        .get<MatrixCopy>(device, variant, [&] { return visit_precision(precision, upload); })
        ->buffer;
}

} // namespace markov::opencl
