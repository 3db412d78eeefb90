#include "model/priors.hpp"

#include <algorithm>

namespace markov {
namespace {

/// A weight times a squared distance then stays finite.
constexpr double largest_prior = 1e100;

std::vector<double> read_checked(const ArrayView &view, const PriorForm &form) {
    const double least = form.may_be_negative ? -largest_prior : 0;
    std::vector<double> values = view.read_all();
    for (Index position = 0; position < view.size(); ++position)
        if (!(values[position] >= least && values[position] <= largest_prior))
            reject("the prior ", view.place(position), " is ", values[position],
                   ", but must be from ", least, " to ", largest_prior);
    return values;
}

Shape without_ones(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

/// Aligns the last dimensions, and repeats those that are absent or of extent 1.
std::vector<double> broadcast(const ArrayView &view, const PriorForm &form) {
    std::vector<double> values = read_checked(view, form);
    Shape given = view.shape();
    if (without_ones(given) == without_ones(form.shape) && view.rank() != std::ssize(form.shape))
        given = form.shape;
    if (given.size() < form.shape.size())
        given.insert(given.begin(), form.shape.size() - given.size(), 1);
    if (!std::ranges::equal(given, form.shape,
                            [](Index from, Index to) { return from == 1 || from == to; }))
        reject("the prior ", form.name, " has shape ", shape_text(view.shape()),
               ", which does not broadcast to ", shape_text(form.shape));
    Index block = 1;
    for (Index axis = std::ssize(given) - 1; axis >= 0; block *= form.shape[axis--]) {
        std::vector<double> repeated;
        for (auto first = values.begin(); first != values.end(); first += block)
            for (Index copy = 0; copy < form.shape[axis] / given[axis]; ++copy)
                repeated.insert(repeated.end(), first, first + block);
        values = std::move(repeated);
    }
    return values;
}

} // namespace

double Prior::weighted_logs(std::span<const double> parameters) const {
    CompensatedSum sum;
    for (std::size_t entry = 0; entry < values_.size(); ++entry)
        sum.add(values_[entry] *
                std::log(std::max(parameters[entry], std::numeric_limits<double>::min())));
    return sum.value();
}

Priors::Priors(GivenParameters given, const std::vector<PriorForm> &forms,
               std::string_view family) {
    std::string known;
    for (const PriorForm &form : forms) {
        known += text(known.empty() ? "" : ", ", form.name);
        const auto view = given.take_if_given(form.name);
        auto values = view ? broadcast(*view, form) : std::vector<double>();
        if (std::ranges::any_of(values, [](double value) { return value != 0; }))
            entries_.push_back({form, std::move(values)});
    }
    given.require_none_left(family, text("; its priors are ", known));
}

Prior Priors::operator[](std::string_view name) const {
    const auto found =
        std::ranges::find(entries_, name, [](const Entry &entry) { return entry.form.name; });
    return found != entries_.end() ? Prior(found->values) : Prior();
}

bool Priors::keep_rounds_monotone() const {
    return std::ranges::all_of(entries_, [](const Entry &entry) { return entry.form.has_density; });
}

bool Priors::treat_states_alike() const {
    for (const auto &[form, values] : entries_) {
        const Index length = std::ssize(values) / form.shape[0];
        for (Index entry = 1; entry < std::ssize(values) && !form.is_shared; ++entry) {
            // Transitions may differ between staying and leaving, and in nothing else.
            const Index like_transition = entry / length == entry % length ? 0 : 1;
            if (values[entry] !=
                values[form.name == "transitions" ? like_transition : entry % length])
                return false;
        }
    }
    return true;
}

Priors Priors::scaled(double share) const {
    Priors result = *this;
    for (auto &[form, values] : result.entries_)
        for (double &value : values)
            value *= form.is_location ? 1 : share;
    return result;
}

} // namespace markov
