// The operations of a Calculator that sum over an array.
#pragma once

#include "backend/opencl/station.hpp"

namespace markov::opencl {

void sum_rows(Station &station, const Tensor &source, const Tensor &total);

void normalise(Station &station, const Norm &norm, const Tensor &input, const Tensor &output);

void normalise_backward(Station &station, const Norm &norm, const Tensor &input,
                        const Tensor &gradient, const Tensor &scale_gradient,
                        const Tensor &shift_gradient);

} // namespace markov::opencl
