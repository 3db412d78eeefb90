// The page around the sections, and its style.
#include "cli/report/findings.hpp"

#include <algorithm>

namespace markov::cli::report {
namespace {

/// The classes c0 to c7 are Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::string_view style = R"css(
:root{color-scheme:light;print-color-adjust:exact;-webkit-print-color-adjust:exact}
body{margin:0;background:#f3f5f7;color:#1c2530;overflow-wrap:anywhere;
font:15px/1.45 system-ui,"Segoe UI",Helvetica,Arial,sans-serif}
main{max-width:1056px;margin:0 auto;padding:28px 16px}
header,footer{padding:0 28px}
section{background:#fff;margin:18px 0;padding:22px 28px;border-radius:10px;
box-shadow:0 1px 3px #1c253022}
h1{font-size:28px;line-height:1.2;margin:0 0 4px}
h2{font-size:20px;margin:0 0 2px}
h3{font-size:15px;margin:20px 0 6px}
h4{font-size:13px;margin:0 0 2px}
p{margin:0 0 12px}
p,figcaption,dt,footer,.notes{color:#55616e}
figcaption,footer,.notes,dt{font-size:13px}
figcaption{margin-top:4px}
.notes{margin:14px 0 0;padding-left:18px}
.grid,.pair{display:grid;gap:18px 20px;grid-template-columns:repeat(auto-fit,minmax(280px,1fr))}
.pair{margin-top:14px}
figure{margin:0;max-width:420px;break-inside:avoid}
dl{display:flex;flex-wrap:wrap;gap:10px;margin:0}
dl div{flex:auto;background:#f3f5f7;border-radius:8px;padding:10px 14px}
dd{margin:0;font-size:20px;font-weight:600}
.scroll{overflow-x:auto}
.wide svg{min-width:760px}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums;white-space:nowrap}
th,td{padding:6px 12px;text-align:right}
th{font-weight:600}
th:first-child{text-align:left;padding-left:0}
#occupancy{width:100%}
#occupancy tr+tr{border-top:1px solid #e2e6ea}
.matrix th+th,.matrix td{text-align:center;min-width:52px;padding:8px 4px;border:2px solid #fff}
.swatch{display:inline-block;width:11px;height:11px;margin-right:7px;border-radius:3px;
background:currentColor}
svg{display:block;width:100%;height:auto;font-size:11px;overflow:visible}
text{fill:#55616e}
.title{font-size:13px;font-weight:600}
.title,.state,.sequence{fill:#1c2530}
.small{font-size:10px}
.middle{text-anchor:middle}
.end{text-anchor:end}
.halo{paint-order:stroke;stroke:#fff;stroke-width:3}
.rule,.axis,.boundary,.line,.extremes,.fitted,.stems{fill:none}
.rule{stroke:#1c2530;stroke-opacity:.1}
.axis,.boundary{stroke:#7d8894}
.boundary{stroke-dasharray:4 3}
.line,.extremes,.stems{stroke:currentColor}
.line,.fitted{stroke-width:1.6;stroke-linejoin:round;stroke-linecap:round}
.extremes{stroke-linecap:square}
.stems{stroke-width:4}
.fitted{stroke:#1c2530}
.dots{stroke-width:4.5}
.fitted.dots{stroke-width:6}
.tint,.solid,.outlier,.bars,.peak,.probability{fill:currentColor}
.tint{opacity:.11}
.peak{opacity:.22}
.probability,.bars{opacity:.62}
.track{fill:#f3f5f7}
.neutral{color:#55616e}
.c0{color:#0072B2}.c1{color:#E69F00}.c2{color:#009E73}.c3{color:#D55E00}
.c4{color:#CC79A7}.c5{color:#56B4E9}.c6{color:#F0E442}.c7{color:#000}
.p0{--p:#eef2f6}.p1{--p:#dce4ec}.p2{--p:#bfcddb}.p3{--p:#93a9bf}.p4{--p:#57728e}.p5{--p:#263c54}
.p0,.p1,.p2,.p3,.p4,.p5{background:var(--p);fill:var(--p)}
.p4,.p5{color:#fff}
@media print{body{background:#fff}section{box-shadow:none;padding:0}.wide svg{min-width:0}}
)css";

Html markup_of(const Section &section) {
    Html notes;
    for (const Html &note : section.notes)
        notes += tag("li", note);
    return tag("section", {{"id", section.id}},
               tag("h2", section.title) + tag("p", section.introduction) + section.body +
                   (notes.empty() ? "" : tag("ul", {{"class", "notes"}}, notes))) +
           '\n';
}

Html summary(const Findings &findings) {
    const markov_model_info &model = findings.model;
    std::string family;
    for (std::string entry : family_entries(model.family)) {
        std::ranges::replace(entry, '_', ' ');
        family.append(family.empty() ? "" : ", ") += entry;
    }
    Html text = amount(model.states, "state") + " · " + shortened(family, 80) + " · " +
                amount(findings.rows(), "row");
    if (findings.series.lengths.size() > 1)
        text += " in " + amount(std::ssize(findings.series.lengths), "sequence");
    else if (findings.date && findings.rows() > 1)
        text += ", " + shortened(findings.date(0), 40) + " to " +
                shortened(findings.date(findings.rows() - 1), 40);
    return text + " · model " + shortened(findings.model_name, 80);
}

} // namespace

Html page(const Findings &findings) {
    const Html title = "Regimes of " + shortened(findings.data_name, 80);
    Html content = tag("header", tag("h1", title) + tag("p", summary(findings))) + '\n';
    for (const auto make : {series_section, states_section, distributions_section,
                            transitions_section, dwell_section, diagnostics_section})
        content += markup_of(make(findings));
    content += tag("footer", "Made by markov " + escaped(markov_version()) +
                                 ". States and rows count from 0.");
    // The empty icon keeps a browser from asking a server for one.
    const Html head = R"(<meta charset="utf-8"><link rel="icon" href="data:,">)"
                      R"(<meta name="viewport" content="width=device-width,initial-scale=1">)" +
                      tag("title", title) + tag("style", {}, style);
    return "<!DOCTYPE html>\n" +
           tag("html", {{"lang", "en"}}, tag("head", head) + tag("body", tag("main", content))) +
           '\n';
}

} // namespace markov::cli::report
