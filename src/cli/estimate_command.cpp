#include "cli/chain_file.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/progress.hpp"

namespace markov::cli {
namespace {

/// More mean a column of measurements, or a chain that is mostly zeros.
constexpr size_t most_dense_states = 5000;

/// An estimated chain, and the arrays that follow its entries.
class Estimate {
public:
    Estimate(const Arguments &arguments, const Engine &engine, const Series &series)
        : names_(series.symbols) {
        const auto pointers = c_strings(names_);
        auto options = with_progress<markov_estimate_options>("counting");
        options.pseudo_count = arguments.pseudo_count;
        options.confidence = arguments.confidence;
        options.lag = arguments.lag;
        options.sparse = arguments.edges;
        options.state_names = pointers.data();
        options.state_name_count = std::ssize(pointers);
        const markov_observations observations = series.observations();
        markov_chain *chain = nullptr;
        check(markov_chain_estimate(engine.get(), &observations, 0, &options, &chain, &report_));
        chain_.reset(chain);
        info_ = describe(chain_);
        departures_ = vector<int64_t>("departures", info_.states);
    }

    int64_t transitions() const { return report_.transitions; }

    std::vector<std::string> never_left() const {
        std::vector<std::string> found;
        for (size_t state = 0; state < names_.size(); ++state)
            if (departures_[state] == 0)
                found.push_back(names_[state]);
        return found;
    }

    /// As the other commands read it.
    std::string chain_csv() const {
        CsvWriter csv;
        const auto probabilities = entries("transitions");
        if (info_.sparse) {
            csv.row({"from", "to", "probability"});
            for_each_entry([&](int64_t from, int64_t to, int64_t entry) {
                csv.row({names_[from], names_[to], exact(probabilities[entry])});
            });
            return std::move(csv).finish();
        }
        for (const std::string &name : names_)
            csv.cell(name);
        csv.end_row();
        for_each_entry([&](int64_t, int64_t to, int64_t entry) {
            csv.cell(exact(probabilities[entry]));
            if (to + 1 == info_.states)
                csv.end_row();
        });
        return std::move(csv).finish();
    }

    std::string intervals_csv() const {
        const auto counts = entries<int64_t>("counts");
        const auto probabilities = entries("transitions");
        const auto lower = entries("lower");
        const auto upper = entries("upper");
        CsvWriter csv;
        csv.row({"from", "to", "count", "probability", "lower", "upper"});
        for_each_entry([&](int64_t from, int64_t to, int64_t entry) {
            csv.row({names_[from], names_[to], std::to_string(counts[entry]),
                     exact(probabilities[entry]), exact(lower[entry]), exact(upper[entry])});
        });
        return std::move(csv).finish();
    }

    std::string json(double confidence) const {
        Json object{{"states", names_}};
        if (info_.sparse)
            for_each_entry([&](int64_t from, int64_t to, int64_t) {
                object["from"].push_back(names_[from]);
                object["to"].push_back(names_[to]);
            });
        object["counts"] = shaped(entries<int64_t>("counts"));
        for (const char *name : {"transitions", "lower", "upper"})
            object[name] = shaped(entries(name));
        object["confidence"] = confidence;
        object["departures"] = departures_;
        object["never_left"] = never_left();
        object["log_likelihood"] = json_number(report_.log_likelihood);
        object["backend"] = "cpu";
        return json_line(object);
    }

private:
    template <class T>
    std::vector<T> vector(const char *name, int64_t size, int64_t rows = 1) const {
        std::vector<T> values(size);
        const markov_array array =
            markov_matrix(values.data(), std::is_integral_v<T> ? MARKOV_INT64 : MARKOV_FLOAT64,
                          rows, size / rows);
        check(markov_chain_get(chain_.get(), name, &array));
        return values;
    }

    template <class T = double>
    std::vector<T> entries(const char *name) const {
        return vector<T>(name, info_.entries, info_.sparse ? 1 : info_.states);
    }

    /// A list of rows, or for a sparse chain of entries.
    template <class T>
    Json shaped(const std::vector<T> &values) const {
        if (info_.sparse)
            return values;
        Json rows = Json::array();
        for (auto row = values.begin(); row != values.end(); row += info_.states)
            rows.push_back(std::vector(row, row + info_.states));
        return rows;
    }

    /// Calls visit(from, to, entry).
    template <class Visit>
    void for_each_entry(const Visit &visit) const {
        if (!info_.sparse) {
            for (int64_t entry = 0; entry < info_.entries; ++entry)
                visit(entry / info_.states, entry % info_.states, entry);
            return;
        }
        const auto starts = vector<int64_t>("transition_starts", info_.states + 1);
        const auto targets = entries<int64_t>("transition_targets");
        for (int64_t from = 0; from < info_.states; ++from)
            for (int64_t entry = starts[from]; entry < starts[from + 1]; ++entry)
                visit(from, targets[entry], entry);
    }

    const std::vector<std::string> &names_;
    Chain chain_;
    markov_chain_info info_{};
    markov_estimate_report report_ = sized<markov_estimate_report>();
    std::vector<int64_t> departures_;
};

Series read_states(const Arguments &arguments) {
    Input input = read_symbols(arguments);
    Series series = std::move(input.series);
    const std::string place = input.source->path() + ", column " + quote(series.names[0]);
    if (series.symbols.empty())
        throw Failure(place + ": every value in the column is missing");
    if (series.symbols.size() > most_dense_states && !arguments.edges)
        throw Failure(place + ": the column holds " + counted(std::ssize(series.symbols), "state") +
                      ", too many to print as a matrix; --edges lists the transitions seen");
    return series;
}

} // namespace

std::string estimate(const Arguments &arguments) {
    const Engine engine = create_engine(arguments);
    if (arguments.output_path)
        check_output_path(*arguments.output_path, arguments.table_path);
    const Series series = read_states(arguments);
    const Estimate found(arguments, engine, series);
    if (found.transitions() == 0)
        throw Failure(arguments.table_path + ": there is no transition to count, since no " +
                      "sequence has two states " + counted(arguments.lag, "row") + " apart");
    if (const auto stuck = found.never_left(); !stuck.empty())
        notice(counted(std::ssize(stuck), "state") + " never left, and so " +
               (arguments.pseudo_count > 0 && !arguments.edges ? "given equal probabilities: "
                                                               : "made absorbing: ") +
               quote_list(stuck));
    std::string output = arguments.json ? found.json(arguments.confidence)
                         : arguments.intervals || arguments.output_path ? found.intervals_csv()
                                                                        : found.chain_csv();
    if (arguments.output_path)
        write_output_file(*arguments.output_path, found.chain_csv());
    return output;
}

} // namespace markov::cli
