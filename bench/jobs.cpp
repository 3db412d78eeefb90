#include "jobs.h"

#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

void check(markov_status status) {
    if (status != MARKOV_OK) {
        throw std::runtime_error(markov_last_error());
    }
}

template <class Struct>
Struct sized() {
    Struct value{};
    value.struct_size = sizeof(Struct);
    return value;
}

template <class Element>
markov_array view(const std::vector<Element> &values, markov_type type) {
    return markov_vector(values.data(), type, static_cast<int64_t>(values.size()));
}

} // namespace

Jobs::Jobs(const Recipe &recipe, const std::string &device, markov_precision precision)
    : recipe_(recipe), report_(sized<markov_report>()), path_(recipe.sequences * recipe.steps),
      distribution_(recipe.states) {
    auto options = sized<markov_engine_options>();
    options.device = device.c_str();
    options.precision = precision;
    markov_engine *engine = nullptr;
    check(markov_engine_create(&options, &engine));
    engine_.reset(engine);
    workload_ =
        generate(recipe, precision == MARKOV_PRECISION_FLOAT32 ? MARKOV_FLOAT32 : MARKOV_FLOAT64);
    if (recipe.kind == Kind::chain) {
        chain_ = create_chain();
    } else {
        create_model();
        prepare_observations(device != "cpu");
    }
}

void Jobs::create_model() {
    std::vector<markov_parameter> parameters{{"transitions", workload_.transitions.view()},
                                             {"initial", view(workload_.initial, MARKOV_FLOAT64)}};
    if (recipe_.kind == Kind::sparse) {
        parameters.front().values.rank = 1;
        parameters.push_back({"transition_starts", view(workload_.starts, MARKOV_INT64)});
        parameters.push_back({"transition_targets", view(workload_.targets, MARKOV_INT64)});
    }
    const bool given = recipe_.kind == Kind::given;
    if (!given) {
        parameters.push_back({"means", workload_.means.view()});
        parameters.push_back({"covariances", workload_.variances.view()});
    }
    auto spec = sized<markov_model_spec>();
    spec.family = given ? "log_likelihood" : "gaussian";
    spec.covariance = given ? nullptr : "diag";
    spec.parameters = parameters.data();
    spec.parameter_count = static_cast<int64_t>(parameters.size());
    markov_model *model = nullptr;
    check(markov_model_create(engine_.get(), &spec, &model));
    model_.reset(model);
}

void Jobs::prepare_observations(bool on_device) {
    observations_ = sized<markov_observations>();
    observations_.values = workload_.values.view();
    observations_.lengths = workload_.lengths.data();
    observations_.sequences = recipe_.sequences;
    if (on_device) {
        markov_data *data = nullptr;
        check(markov_data_create(engine_.get(), &observations_, &data));
        data_.reset(data);
        observations_ = sized<markov_observations>();
        observations_.data = data;
        workload_.values = {};
    }
}

Handle<markov_chain> Jobs::create_chain() const {
    auto options = sized<markov_chain_options>();
    options.borrow = 1;
    const markov_array transitions = workload_.transitions.view();
    markov_chain *chain = nullptr;
    check(markov_chain_create(engine_.get(), &transitions, &options, &chain));
    return {chain, markov_chain_destroy};
}

void Jobs::score() {
    double score = 0;
    check(markov_score(model_.get(), &observations_, nullptr, &score, nullptr, &report_));
}

void Jobs::em() {
    auto options = sized<markov_fit_options>();
    options.start = model_.get();
    options.max_rounds = 1;
    markov_model *fitted = nullptr;
    check(markov_fit(engine_.get(), &observations_, 0, &options, &fitted, nullptr, &report_));
    markov_model_destroy(fitted);
}

void Jobs::viterbi() {
    const markov_array path = view(path_, MARKOV_INT32);
    double score = 0;
    check(markov_viterbi(model_.get(), &observations_, nullptr, &path, &score, nullptr, &report_));
}

void Jobs::push() {
    markov_stream *created = nullptr;
    check(markov_stream_create(model_.get(), nullptr, &created));
    const Handle<markov_stream> stream(created, markov_stream_destroy);
    for (int64_t row = 0; row < recipe_.steps; ++row) {
        const double value = workload_.values.at(row, 0);
        check(markov_stream_push(stream.get(), &value, 1));
    }
    report_ = sized<markov_report>();
}

void Jobs::step_with(const markov_chain *chain) {
    const markov_array start = view(workload_.initial, MARKOV_FLOAT64);
    const markov_array result = view(distribution_, MARKOV_FLOAT64);
    check(markov_step(chain, &start, recipe_.steps, nullptr, &result, &report_));
}

void Jobs::step() {
    step_with(chain_.get());
}

void Jobs::step_from_host() {
    step_with(create_chain().get());
}

std::string Jobs::label() const {
    if (report_.backend[0] == '\0') {
        return "";
    }
    std::ostringstream text;
    text << report_.device << (report_.instruction_set[0] != '\0' ? " " : "")
         << report_.instruction_set << ", "
         << (report_.precision == MARKOV_PRECISION_FLOAT32 ? "float32 " : "float64 ")
         << report_.shape << " chunks=" << report_.chunks << " warm_up=" << report_.warm_up
         << " reruns=" << report_.reruns << " wide_range=" << report_.wide_range_lanes;
    return text.str();
}

} // namespace bench
