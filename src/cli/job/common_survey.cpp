#include "cli/job/common_survey.hpp"

#include <map>

namespace markov::cli {
namespace {

using Kind = ColumnSurvey::Kind;

/// One file's survey of one column.
struct Finding {
    ColumnSurvey survey;
    int64_t rows = 0;
};

Json encoded(const ColumnSurvey &survey, size_t rows) {
    // So few rows cannot show that symbols repeat.
    const bool may_repeat = survey.repeats || rows <= 10;
    return Json::array({survey.kind, survey.is_named_so, survey.varies, may_repeat, survey.has_runs,
                        survey.order, survey.example, rows});
}

Finding decoded_finding(const Json &fields) {
    return {{fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6]},
            fields[7]};
}

/// The kind with the most rows wins, and its longest file speaks for it. A file in which the
/// column is empty has no say beside any other, nor has a constant one beside one that varies.
ColumnSurvey merged(const std::vector<Finding> &findings) {
    std::map<Kind, int64_t> votes;
    std::set<std::string_view> examples;
    bool varies_within = false;
    for (const auto &[survey, rows] : findings) {
        votes[survey.kind] += rows;
        varies_within = varies_within || survey.varies;
        if (survey.kind != Kind::empty)
            examples.insert(survey.example);
    }
    const auto weight = [&](const Finding &finding) {
        const Kind kind = finding.survey.kind;
        return std::tuple(kind != Kind::empty, kind != Kind::constant, votes[kind],
                          finding.survey.varies, finding.rows);
    };
    ColumnSurvey survey = std::ranges::max(findings, {}, weight).survey;
    if (!varies_within && examples.size() > 1) {
        // It tells the files apart.
        survey.varies = survey.has_runs = true;
        if (survey.kind == Kind::constant)
            survey.kind = Kind::identifiers;
    }
    return survey;
}

} // namespace

std::vector<ColumnSurvey> survey_in_common(const Team &team, const Arguments &arguments,
                                           const std::vector<std::unique_ptr<Columns>> &files) {
    const Json all = team.joined(team.together([&] {
        Json own = Json::array();
        for (const auto &file : files) {
            std::optional<size_t> sequence;
            if (arguments.sequence)
                sequence = file->column(*arguments.sequence);
            Json &columns = own.emplace_back(Json::array());
            for (const auto &survey : survey_columns(*file, sequence, arguments.columns.empty()))
                columns.push_back(encoded(survey, file->rows()));
        }
        return own;
    }));
    std::vector<ColumnSurvey> surveys;
    for (size_t column = 0; column < all[0].size(); ++column) {
        std::vector<Finding> findings;
        for (const Json &file : all)
            findings.push_back(decoded_finding(file[column]));
        surveys.push_back(merged(findings));
    }
    return surveys;
}

} // namespace markov::cli
