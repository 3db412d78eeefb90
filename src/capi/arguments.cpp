#include "capi/arguments.hpp"

#include "capi/varying.hpp"

namespace markov {
namespace {

KnownStates read_known_states(const markov_observations &given, Index rows) {
    std::optional<ArrayView> labels;
    std::optional<ArrayView> allowed;
    if (given.labels != nullptr)
        labels.emplace(given.labels, "observations.labels");
    if (given.allowed != nullptr)
        allowed.emplace(given.allowed, "observations.allowed");
    return {labels ? &*labels : nullptr, allowed ? &*allowed : nullptr, rows};
}

} // namespace

std::size_t checked_struct_size(const void *object, std::string_view name) {
    constexpr std::uint64_t largest = 4096;
    const auto size = load_element<std::uint64_t>(static_cast<const std::byte *>(object));
    if (size < sizeof size || size > largest || size % sizeof(std::int32_t) != 0)
        reject(name, ".struct_size is ", size, ", but must be the sizeof the struct");
    return size;
}

void require_zero_tail(const void *object, std::size_t known, std::string_view name) {
    const std::span bytes(static_cast<const std::byte *>(object),
                          checked_struct_size(object, name));
    for (std::size_t offset = known; offset < bytes.size(); ++offset)
        if (bytes[offset] != std::byte{0})
            fail(MARKOV_ERROR_UNSUPPORTED, name, " sets a field at byte ", offset,
                 ", which needs a newer libmarkov; this one's struct_size is ", known);
}

void write_report(const StructOutput<markov_report> &report, const Context &context,
                  const Trace &trace) {
    if (!report.is_wanted())
        return;
    markov_report value{};
    copy_text(value.backend, context.backend.name());
    copy_text(value.device, context.backend.device_name());
    copy_text(value.instruction_set, context.backend.instruction_set(context.tuning));
    if (trace.shape)
        copy_text(value.shape, shape_names[static_cast<int>(*trace.shape)]);
    value.precision =
        trace.precision == Precision::float32 ? MARKOV_PRECISION_FLOAT32 : MARKOV_PRECISION_FLOAT64;
    value.chunks = trace.chunks;
    value.reruns = trace.reruns;
    value.wide_range_lanes = trace.wide_range_lanes;
    value.warm_up = trace.warm_up;
    value.impossible_sequences = trace.impossible_sequences;
    value.device_failed = has_fallen_back(context) ? 1 : 0;
    report.write(value);
}

GivenParameters read_parameters(const markov_parameter *parameters, Index count,
                                std::string_view what) {
    if (count < 0 || (count > 0 && parameters == nullptr))
        reject("the ", what, " count is ", count,
               count > 0 ? text(", but ", what, "s is NULL") : "");
    GivenParameters given(what);
    for (Index index = 0; index < count; ++index) {
        if (parameters[index].name == nullptr)
            reject(what, "s[", index, "].name is NULL");
        given.add(ArrayView(&parameters[index].values, parameters[index].name));
    }
    return given;
}

std::vector<std::string> read_names(const char *const *names, Index count, std::string_view what) {
    if (count < 0 || (count > 0 && names == nullptr))
        reject(what, "_name_count is ", count,
               count > 0 ? text(", but ", what, "_names is NULL") : "");
    std::vector<std::string> result;
    for (Index index = 0; index < count; ++index) {
        if (names[index] == nullptr)
            reject(what, "_names[", index, "] is NULL");
        result.emplace_back(names[index]);
    }
    return result;
}

std::shared_ptr<const Resident<Data>> read_observations(const markov_observations *observations,
                                                        const Workers &workers, bool borrow) {
    const auto given = read_struct(&required(observations, "observations"), "observations");
    if (given.data != nullptr) {
        if (given.values.data != nullptr || given.lengths != nullptr || given.sequences != 0 ||
            given.has_missing_code != 0 || given.missing_code != 0)
            reject("observations.data is set, so its values, lengths and missing code must not be");
        if (given.covariates != nullptr || given.labels != nullptr || given.allowed != nullptr)
            reject("observations.data is set, so its covariates, labels and allowed must not be");
        return given.data->resident;
    }
    const ArrayView values(&given.values, "observations");
    if (values.rank() < 1 || values.rank() > 2 || values.columns() == 0)
        reject("observations has shape ", shape_text(values.shape()),
               ", but must be a vector, or a matrix with at least one column");
    std::optional<double> missing_code;
    if (given.has_missing_code != 0)
        missing_code = values.type() == MARKOV_FLOAT32 ? static_cast<float>(given.missing_code)
                                                       : given.missing_code;
    auto starts = sequence_starts(given.lengths, given.sequences, values.rows());
    Covariates covariates = read_covariates(given.covariates, starts);
    return std::make_shared<Resident<Data>>(
        values.as_matrix(values.rows(), values.columns()), std::move(starts), missing_code, borrow,
        workers, std::move(covariates), read_known_states(given, values.rows()));
}

} // namespace markov
