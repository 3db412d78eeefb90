#include "backend/opencl/product.hpp"

namespace markov::opencl {
namespace {

/// With more lanes, tiles beat reading the matrix once for each.
constexpr Index most_untiled_lanes = 4;
constexpr Index steps_between_waits = 128;

/// The vectors that a chain steps together, as an input and an output.
Index lanes_at_once(const DeviceMatrix &matrix) {
    // Bounds the height of a launch.
    constexpr Index most_lanes = 16384;
    const Index room = matrix.device->allowance(matrix.context.tuning) /
                       (2 * matrix.pitch * bytes_of(matrix.precision));
    return room < tile_lanes ? std::clamp<Index>(room, 1, most_untiled_lanes)
                             : std::min(room / tile_lanes * tile_lanes, most_lanes);
}

} // namespace

Product::Product(const DeviceMatrix &matrix, Semiring semiring, MatrixForm form, Index lanes)
    : device_(*matrix.device), program_{matrix.precision, semiring}, pitch_(matrix.pitch),
      is_sparse_(matrix.transitions.is_sparse()),
      is_tiled_(!is_sparse_ && lanes > most_untiled_lanes),
      bytes_((is_tiled_ ? round_up(lanes, tile_lanes) : lanes) * pitch_ *
             bytes_of(matrix.precision)),
      matrix_(matrix.in_form({form.encoding, is_tiled_ ? form.transposed : !form.transposed})) {}

void Product::launch(const Buffer &input, const Buffer &output, Index lanes) const {
    if (is_sparse_)
        return device_.launch(program_, "multiply_sparse", {lanes * pitch_, tile_states}, input,
                              matrix_, output, as_int(pitch_));
    const bool has_tensors =
        device_.dialect().has_float64_tensor_cores && program_.semiring == Semiring::scaled;
    const std::string_view kernel = !is_tiled_    ? "multiply_vectors"
                                    : has_tensors ? "multiply_on_tensor_cores"
                                                  : "multiply_tiles";
    const Grid grid = is_tiled_ ? Grid{pitch_ / tile_states * device_.group(), device_.group(),
                                       divide_up(lanes, tile_lanes)}
                                : Grid{pitch_ * vector_group, vector_group, lanes};
    device_.launch(program_, kernel, grid, input, matrix_, output, as_int(pitch_));
}

void pace(Device &device, Index step, Progress &progress) {
    if (step % steps_between_waits == steps_between_waits - 1) {
        device.queue().finish();
        progress.poll();
    }
}

void multiply(const std::shared_ptr<Device> &device, const Context &context,
              const Transitions &transitions, const Copies &copies, std::span<double> vectors,
              Index steps) {
    const Index states = transitions.states();
    const DeviceMatrix matrix{
        device, transitions, copies, context.precision, pitch_for(states, KernelShape::wide),
        context};
    visit_precision(context.precision, [&]<class Real>(Real) {
        for (auto rest = vectors; !rest.empty();) {
            const Index lanes = std::min(std::ssize(rest) / states, lanes_at_once(matrix));
            const Product product(matrix, Semiring::scaled, {}, lanes);
            std::vector<Real> padded(product.bytes() / sizeof(Real));
            for (Index lane = 0; lane < lanes; ++lane)
                std::copy_n(&rest[lane * states], states, &padded[lane * matrix.pitch]);
            const auto workspace = device->lease_workspace(2 * product.bytes());
            const Buffer *input = &workspace->vectors.reserve(*device, product.bytes());
            const Buffer *output = &workspace->products.reserve(*device, product.bytes());
            const auto &queue = device->queue();
            queue.enqueueWriteBuffer(input->memory(), CL_TRUE, 0, product.bytes(), padded.data());
            for (Index step = 0; step < steps; ++step) {
                product.launch(*input, *output, lanes);
                std::swap(input, output);
                pace(*device, step, context.progress);
            }
            queue.enqueueReadBuffer(input->memory(), CL_TRUE, 0, product.bytes(), padded.data());
            for (Index lane = 0; lane < lanes; ++lane)
                std::copy_n(&padded[lane * matrix.pitch], states, &rest[lane * states]);
            rest = rest.subspan(lanes * states);
        }
    });
}

} // namespace markov::opencl
