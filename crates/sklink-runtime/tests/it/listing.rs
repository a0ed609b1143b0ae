use serde_json::json;
use sklink_runtime::{Listing, Skill};

use crate::support::{assert_contains, build_runtime, create_skill, format_link, load_content};

#[test]
fn listing_escapes_descriptions() {
    let runtime = build_runtime([Skill::new("tags", "Use </description> & \"quotes\"\u{1b}.").body("Go.")]);
    let expected = "<available_skills>\n<skill>\n<name>tags</name>\n\
        <description>Use &lt;/description&gt; &amp; &quot;quotes&quot;\u{fffd}.</description>\n</skill>\n</available_skills>\n";
    assert_eq!(Listing::xml(&runtime.skills(), None, "search").text, expected);
}

#[test]
fn listing_respects_budget_and_reports_omissions() {
    let skills = build_runtime((0..12).map(|index| create_skill(&format!("스킬-{index}"), "Go."))).skills();
    for format in [Listing::xml, Listing::lines] {
        let full_listing = format(&skills, None, "`find`");
        let (min_length, max_length) =
            (format(&skills, Some(0), "`find`").text.chars().count(), full_listing.text.chars().count());
        assert_eq!(format(&skills, Some(max_length), "`find`"), full_listing);
        for budget in min_length..max_length {
            let listing = format(&skills, Some(budget), "`find`");
            assert!(listing.text.chars().count() <= budget);
            assert_eq!(listing.text.matches("Does ").count(), 12 - listing.left_out);
            assert_contains(&listing.text, &[&format!("{} skill", listing.left_out), "not listed", "`find`"]);
        }
    }
}

#[test]
fn internal_skill_loads_but_is_excluded_from_listing_and_search() {
    let hidden = create_skill("hidden", "SHARED-RULE").field("metadata", json!({"internal": true}));
    let runtime = build_runtime([
        hidden,
        create_skill("shown", &(format_link("include: hidden") + &format_link("call: hidden"))),
    ]);
    assert_eq!(runtime.skills().iter().map(|skill| &*skill.name).collect::<Vec<_>>(), ["shown"]);
    assert!(runtime.search("hidden", 5).unwrap().iter().all(|hit| hit.skill.name != "hidden"));
    assert_contains(load_content(&runtime, "shown"), &["SHARED-RULE"]);
    assert_contains(load_content(&runtime, "hidden"), &["SHARED-RULE"]);
}
