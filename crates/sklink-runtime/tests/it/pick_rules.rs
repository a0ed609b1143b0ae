//! One test per pick rule, each with a minimal set of catalogs.

use serde_json::json;
use sklink_runtime::{Loaded, Request, Runtime, Skill};

use crate::support::{
    assert_contains, build_runtime, create_catalog, create_intent_request, create_pinned_request, create_skill,
    format_link,
};

/// `blocks` are the fields of each pick block after `axis:`. A catalog is `name:axis,axis`, with `!` for a bundle.
fn build_pick_runtime(blocks: &[&str], catalogs: &str) -> Runtime {
    let body: String = blocks.iter().map(|fields| format_pick_block(fields)).collect();
    build_runtime(parse_catalogs(catalogs).chain([create_skill("host", &body)]))
}

fn format_pick_block(fields: &str) -> String {
    format_link(&format!("pick: catalog\naxis: {}", fields.replace("; ", "\n")))
}

fn parse_catalogs(catalogs: &str) -> impl Iterator<Item = Skill> {
    catalogs.split_whitespace().map(|specification| {
        let (name, axes) = specification.trim_suffix('!').split_once(':').unwrap();
        let composition = if specification.ends_with('!') { "bundle" } else { "orthogonal" };
        create_catalog(name, "Wood.", "")
            .field("axis", axes.split(',').collect::<Vec<_>>())
            .field("composition", composition)
    })
}

/// Returns the pins and the menu, separated by `|`. Asserts that loading with those pins reproduces the result.
#[track_caller]
fn summarize_load(runtime: &Runtime, request: &Request) -> String {
    let loaded = runtime.load("host", request).unwrap();
    let reloaded = runtime.load("host", &create_pinned_request(&loaded.pins)).unwrap();
    assert_eq!(reloaded, Loaded { searched: false, choices: reloaded.choices.clone(), ..loaded.clone() });
    let menu: Vec<_> =
        loaded.content.lines().filter_map(|line| Some(line.strip_prefix("- [")?.split_once(']')?.0)).collect();
    format!("{} | {}", loaded.pins.join(" "), menu.join(" ")).trim().to_owned()
}

#[test]
fn top_counts_per_block_and_defaults_to_one() {
    let runtime = build_pick_runtime(&["[a]; top: 2", "[b]"], "ash:a elm:a fir:a oak:b yew:b");
    assert_eq!(
        summarize_load(&runtime, &create_intent_request("fir fir, elm elm, ash, yew yew, oak")),
        "elm fir yew |"
    );
}

#[test]
fn pick_covers_each_axis_before_repeating_one() {
    let catalogs = "ash:a elm:a oak:b yew:b";
    let request = create_intent_request("ash ash ash elm elm yew");
    assert_eq!(summarize_load(&build_pick_runtime(&["[a, b]; top: 2"], catalogs), &request), "ash yew |");
    assert_eq!(summarize_load(&build_pick_runtime(&["[a, b]; top: 3"], catalogs), &request), "ash elm yew |");
}

#[test]
fn unmatched_axis_keeps_slot_and_menu() {
    let runtime = build_pick_runtime(&["[a, b]; top: 2"], "ash:a elm:a oak:b yew:b");
    assert_eq!(summarize_load(&runtime, &create_intent_request("ash ash elm")), "ash | oak yew");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["yew"])), "yew | ash elm");
}

#[test]
fn pick_adds_single_candidate_of_axis_to_intent_matches() {
    let runtime = build_pick_runtime(&["[a, b]; top: 2"], "ash:a elm:a oak:b");
    assert_eq!(summarize_load(&runtime, &create_intent_request("elm")), "elm oak |");
    assert_eq!(summarize_load(&runtime, &create_intent_request("granite")), "- | ash elm oak");
}

#[test]
fn unused_slots_are_not_filled_or_offered() {
    assert_eq!(
        summarize_load(&build_pick_runtime(&["[a]; top: 2"], "ash:a elm:a fir:a"), &create_intent_request("elm")),
        "elm |"
    );
}

#[test]
fn pick_skips_search_when_all_candidates_fit() {
    let runtime = build_pick_runtime(&["[a, b]; top: 2"], "ash:a! oak:b!");
    assert_eq!(summarize_load(&runtime, &Request::default()), "ash oak |");
    assert!(!runtime.load("host", &create_intent_request("ash")).unwrap().searched);
}

#[test]
fn later_block_resolves_earlier_block() {
    let runtime = build_pick_runtime(&["[a, b]", "[c]"], "ash:a elm:b,x oak:c,x!");
    assert_eq!(summarize_load(&runtime, &Request::default()), "ash oak |");
}

#[test]
fn bundle_excludes_its_axes_in_all_blocks() {
    let runtime = build_pick_runtime(&["[a]; top: 3", "[b]"], "ash:a,b! elm:a fir:a oak:b");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["ash"])), "ash |");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["elm"])), "elm fir oak |");
    assert_contains(
        runtime.load("host", &create_pinned_request(&["ash", "oak"])).unwrap_err(),
        &["`ash`", "`oak`", "bundle"],
    );
}

#[test]
fn included_bundle_excludes_candidates_at_any_position() {
    let host = create_skill("host", &(format_pick_block("[a, b]") + &format_link("include: ash")));
    let runtime = build_runtime(parse_catalogs("ash:a! elm:a oak:b").chain([host]));
    assert_eq!(summarize_load(&runtime, &create_intent_request("elm")), "oak |");
    assert_contains(runtime.load("host", &create_pinned_request(&["elm"])).unwrap_err(), &["`ash`"]);
}

#[test]
fn tied_candidates_remain_on_the_menu() {
    let cases = [
        ("[a]", "ash:a elm:a fir:a", "wood", "- | ash elm fir"),
        ("[a]", "ash:a elm:a fir:a", "elm and ash", "- | ash elm fir"),
        ("[a]; top: 2", "ash:a! elm:a!", "elm and ash", "- | ash elm"),
        ("[a]; top: 2", "ash:a! elm:a fir:a", "elm and ash", "- | ash elm fir"),
        // A tie that fits is selected whole.
        ("[a]; top: 2", "ash:a elm:a fir:a", "elm and ash", "ash elm |"),
        // A tie keeps its slot from weaker candidates, and leaves the other axes to the intent.
        ("[a, b]", "ash:a elm:a oak:b", "ash ash, elm elm, oak", "- | ash elm oak"),
        ("[a, b]", "ash:a elm:a oak:b", "ash, oak", "- | ash elm oak"),
        ("[a, b]; top: 2", "ash:a elm:a oak:b yew:b", "ash, elm, yew", "yew | ash elm"),
        ("[a]; optional: true", "ash:a elm:a", "wood", "| ash elm"),
        ("[a, b]; top: 2; optional: true", "ash:a elm:a yew:b", "ash, elm, yew", "yew + | ash elm"),
    ];
    for (block, catalogs, intent, expected) in cases {
        let summary = summarize_load(&build_pick_runtime(&[block], catalogs), &create_intent_request(intent));
        assert_eq!(summary, expected, "{block}, {catalogs}, {intent}");
    }
}

#[test]
fn description_length_does_not_break_a_tie() {
    let runtime = build_runtime([
        create_catalog("bar", "Draws a chart.", "a"),
        create_catalog("pie", "Draws a chart, whose slices add up to one whole.", "a"),
        create_skill("host", &format_pick_block("[a]")),
    ]);
    assert_eq!(summarize_load(&runtime, &create_intent_request("a donut chart")), "- | bar pie");
    assert_eq!(summarize_load(&runtime, &create_intent_request("a chart with slices")), "pie |");
}

#[test]
fn optional_block_renders_menu_only_without_intent_or_pins() {
    let runtime = build_pick_runtime(&["[a]; optional: true"], "ash:a");
    assert_eq!(summarize_load(&runtime, &Request::default()), "| ash");
    assert_eq!(summarize_load(&runtime, &create_intent_request("granite")), "- |");
    assert_eq!(summarize_load(&runtime, &create_intent_request("ash")), "ash |");
}

#[test]
fn single_candidate_pins_leave_optional_block_unresolved() {
    let runtime = build_pick_runtime(&["[a]", "[b]; optional: true"], "ash:a oak:b");
    assert_eq!(summarize_load(&runtime, &Request::default()), "ash + | oak");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["ash"])), "ash |");
}

#[test]
fn optional_block_does_not_starve_required_block() {
    let runtime = build_pick_runtime(&["[a]; optional: true", "[b]"], "ash:a,x! oak:b,x yew:b,x");
    assert_eq!(summarize_load(&runtime, &create_intent_request("ash ash ash yew")), "yew |");
}

#[test]
fn pins_take_precedence_over_intent() {
    let runtime = build_pick_runtime(&["[a]", "[b]"], "ash:a elm:a oak:b yew:b");
    assert_eq!(
        summarize_load(&runtime, &Request { pins: vec!["ash".into()], ..create_intent_request("elm yew") }),
        "ash yew |"
    );
    assert_contains(
        runtime.load("host", &create_pinned_request(&["ash", "elm"])).unwrap_err(),
        &["cannot be assigned", "`ash`, `elm`"],
    );
}

#[test]
fn pins_are_reassigned_to_fit_blocks() {
    let runtime = build_pick_runtime(&["[a, b]", "[a, c]"], "ash:a elm:b oak:c");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["ash", "elm"])), "ash elm |");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["ash", "oak"])), "ash oak |");
}

#[test]
fn picked_catalog_resolves_nested_pick() {
    let outer = create_catalog("yew", "Wood.", "a").body(format_pick_block("[b]"));
    let runtime =
        build_runtime(parse_catalogs("ash:a,b elm:b").chain([outer, create_skill("host", &format_pick_block("[a]"))]));
    assert_eq!(summarize_load(&runtime, &create_intent_request("yew elm")), "elm yew |");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["yew"])), "yew | ash elm");
    assert_eq!(summarize_load(&runtime, &create_pinned_request(&["ash", "yew"])), "ash yew |");
}

#[test]
fn skill_without_picks_rejects_pins() {
    let runtime = build_runtime([create_skill("host", "Go.")]);
    assert_eq!(summarize_load(&runtime, &create_intent_request("anything")), "|");
    assert_contains(runtime.load("host", &create_pinned_request(&["ash"])).unwrap_err(), &["takes no pins"]);
}

#[test]
fn binding_requires_both_catalogs_included_or_picked() {
    let binding = json!([{"target_catalog": "oak", "sheet_template": "{style}.png", "grid": "2x5"}]);
    let ash = create_catalog("ash", "Wood.", "a").field("params", json!({"style": "ink"})).field("bindings", binding);
    let host = create_skill("host", &(format_link("include: ash") + &format_pick_block("[b]")));
    let runtime =
        build_runtime(parse_catalogs("oak:b yew:b").chain([ash.resource("ink.png", "").resource("oil.png", ""), host]));
    let load = |pins: &[&str]| runtime.load("host", &create_pinned_request(pins)).unwrap();
    assert_contains(load(&["oak"]).content, &["ink.png", "#r5c2"]);
    assert!(load(&["yew"]).resources.is_empty() && !load(&[]).content.contains("ink.png"));

    let overridden =
        Request { vars: [("style".into(), "oil".into())].into(), ..create_pinned_request(&["oak", "style=ink"]) };
    assert_eq!(summarize_load(&runtime, &overridden), "oak style=oil |");
    assert_eq!(load(&["yew", "style=oil"]).diagnostics, load(&["yew"]).diagnostics);
    assert_contains(load(&["oak", "stlye=oil"]).diagnostics.last().unwrap(), &["`stlye`", "`style`"]);
    assert!(runtime.load("host", &create_pinned_request(&["oak", "style=../../host/SKILL"])).is_err());
}

#[test]
fn menu_page_keeps_variables_after_catalog_is_pinned() {
    let ash = create_catalog("ash", "Wood.", "a").body("Draw in {{style}}.").field("params", json!({"style": "ink"}));
    let runtime = build_runtime(parse_catalogs("elm:a").chain([ash, create_skill("host", &format_pick_block("[a]"))]));
    let page = runtime.resource_with("host", "linked/ash.md", &["ash".into(), "style=oil".into()]).unwrap();
    assert_contains(page.text().unwrap(), &["Draw in oil."]);
}

#[test]
fn load_reports_reason_for_each_candidate() {
    let runtime = build_pick_runtime(&["[a]", "[b]"], "ash:a! elm:a oak:b yew:b");
    let loaded = runtime.load("host", &Request { pins: vec!["ash".into()], ..create_intent_request("yew") }).unwrap();
    let all = loaded.choices.iter().flat_map(|choice| &choice.candidates);
    let actual: Vec<_> = all
        .map(|candidate| {
            (&*candidate.name, candidate.taken, candidate.score.map(|score| score > 0.0), &*candidate.reason)
        })
        .collect();
    let expected = [
        ("ash", true, None, "pinned"),
        ("elm", false, None, "shut out by `ash`: a bundle shares no axis"),
        ("oak", false, Some(false), "nothing in the intent matches it"),
        ("yew", true, Some(true), "fits the intent"),
    ];
    assert_eq!(actual, expected);
}
