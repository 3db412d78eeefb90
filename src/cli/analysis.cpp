#include "cli/analysis.hpp"

#include "cli/messages.hpp"
#include "cli/progress.hpp"

#include <cmath>
#include <numeric>

namespace markov::cli {

Analysis::Analysis(const Arguments &given)
    : arguments(given), chain(load_chain(given)), options(converge_options(given)),
      classes(states()), kinds(states()), periods(states()) {
    const markov_array class_array = array_of(classes);
    const markov_array kind_array = array_of(kinds);
    const markov_array period_array = array_of(periods);
    const auto watched = with_progress("classifying");
    check(markov_classify(chain.get(), &watched, &class_array, &kind_array, &period_array,
                          &structure));
    members.resize(structure.classes);
    for (int64_t state = 0; state < states(); ++state) {
        members[classes[state]].push_back(state);
        if (kinds[state] == MARKOV_STATE_TRANSIENT)
            transient.push_back(state);
    }
}

std::vector<int64_t> Analysis::all_states() const {
    std::vector<int64_t> all(states());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::vector<std::string> Analysis::names_of(std::span<const int64_t> listed) const {
    std::vector<std::string> names;
    names.reserve(listed.size());
    for (const int64_t state : listed)
        names.push_back(chain.names[state]);
    return names;
}

void Analysis::add_table(const std::string &title, const TextRows &rows, int64_t more) {
    tables_ += '\n' + title + '\n' + aligned(rows, "  ");
    if (more > 0)
        tables_ += "  and " + std::to_string(more) + " more (see --top or --json)\n";
}

void Analysis::add_list(const std::string &title, const std::vector<std::string> &headings,
                        std::span<const int64_t> listed,
                        const std::function<double(int64_t, int64_t)> &value) {
    TextRows rows{{"from"}};
    rows[0].insert(rows[0].end(), headings.begin(), headings.end());
    for (const int64_t state : listed.first(std::min(top(), std::ssize(listed)))) {
        rows.push_back({chain.names[state]});
        for (int64_t column = 0; column < std::ssize(headings); ++column)
            rows.back().push_back(figure(value(state, column)));
    }
    add_table(title, rows, std::ssize(listed) - top());
}

void Analysis::note_convergence(const std::string &what, bool converged,
                                const std::string &detail) {
    if (converged)
        return;
    converged_ = false;
    notice(what + " did not converge" + detail);
    facts.push_back({"not converged", what + detail});
}

void Analysis::note_convergence(const std::string &what, const markov_converge_report &result) {
    note_convergence(what, result.converged != 0,
                     ": the estimated error is " + figure(result.error_estimate));
}

void Analysis::attempt(const std::string &part, bool asked, bool affordable,
                       const std::function<void()> &run) {
    if (!asked && !affordable && !arguments.all) {
        left_out_.emplace_back(part, "slow for a chain of this size; --all includes it");
        return;
    }
    try {
        run();
    } catch (const Failure &failure) {
        if (asked)
            throw;
        left_out_.emplace_back(part, failure.what());
    }
}

std::string Analysis::finish() {
    if (arguments.json) {
        object["converged"] = converged_;
        object["left_out"] = Json::object();
        for (const auto &[part, reason] : left_out_)
            object["left_out"][part] = reason;
        return json_line(std::move(object), report);
    }
    facts.push_back({"ran on", what_ran(report)});
    TextRows omissions;
    for (auto [part, reason] : left_out_) {
        std::replace(part.begin(), part.end(), '_', ' ');
        omissions.push_back({part, reason});
    }
    if (!omissions.empty())
        add_table("Left out", omissions);
    return aligned(facts) + tables_;
}

std::string figure(double value) {
    return std::isinf(value) ? "infinite" : rounded(value, std::chars_format::general, 7);
}

} // namespace markov::cli
