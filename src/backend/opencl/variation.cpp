#include "backend/opencl/variation.hpp"

namespace markov::opencl {

DeviceVariation::DeviceVariation(const std::shared_ptr<Device> &device, const Job &job,
                                 KernelShape shape) {
    if (shape == KernelShape::wide)
        fail(MARKOV_ERROR_UNSUPPORTED,
             "the forced shape, wide, cannot run time-varying transitions on a device");
    const auto upload = [&](const std::vector<double> &values) {
        return device->allocate(std::ssize(values) * Index{sizeof(double)}, values.data());
    };
    const Variation &variation = *job.model.value.variation;
    matrix_ = job.model.copies.get<Copy>(device, 0, [&] {
        std::vector<double> values;
        for (const auto part : {variation.logarithms(), variation.slopes(), variation.centres()})
            values.insert(values.end(), part.begin(), part.end());
        return Copy{upload(values)};
    });
    if (job.task == Task::expect && variation.is_logit())
        standards_ = upload(job.data.value.covariates().standards());
}

} // namespace markov::opencl
