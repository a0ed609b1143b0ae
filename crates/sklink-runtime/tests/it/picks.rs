use std::sync::atomic::Ordering;

use serde_json::json;
use sklink_runtime::rank::Ranker;
use sklink_runtime::{Request, Runtime, Skill};

use crate::ranking::TwoTopicEmbedder;
use crate::support::{
    assert_contains, build_runtime, create_catalog, create_intent_request, create_pinned_request, create_skill,
    format_link, get_sorted_pins,
};

fn create_studio_skills() -> Vec<Skill> {
    let draw = [
        format_link("pick: catalog\naxis: [who]\ntop: 2"),
        format_link("pick: catalog\naxis: [shot, face, light]\ntop: 3"),
        format_link("include: extras"),
    ];
    let binding = json!([{"target_catalog": "acting", "target_axis": "face", "sheet_template": "sheets/{style}.png", "grid": "4x3"}]);
    vec![
        create_skill("draw", &draw.concat()),
        create_skill("frame", &format_link("pick: catalog\naxis: [shot]")),
        Skill::catalog("extras", "More.").body(format_link("pick: catalog\naxis: [vehicle]\noptional: true")),
        create_catalog("mina", "How Mina looks.", "who")
            .field("composition", "bundle")
            .field("keywords", ["미나"])
            .field("params", json!({"style": "ink"}))
            .field("bindings", binding)
            .resource("sheets/ink.png", "INK")
            .resource("sheets/oil.png", "OIL"),
        create_catalog("joon", "How Joon looks.", "who").field("composition", "bundle"),
        create_catalog("framing", "Close-ups and wide shots.", "shot")
            .resource("shards/wide.md", "# Wide shots\n\nDETAIL\n"),
        create_catalog("acting", "Smiling and frowning.", "face"),
        create_catalog("daylight", "Soft window light.", "light"),
        create_catalog("neon", "Hard lamps at night.", "light"),
        create_catalog("trains", "A railway station.", "vehicle"),
    ]
}

#[test]
fn intent_covers_each_axis_and_selects_one_bundle() {
    let loaded = build_runtime(create_studio_skills())
        .load("draw", &create_intent_request("Mina and Joon, 미나가 frowning under soft window light at night"))
        .unwrap();
    assert_eq!(get_sorted_pins(&loaded), ["acting", "daylight", "framing", "mina"]);
    assert!(loaded.searched && !loaded.content.contains("BODY-OF-neon"));
}

#[test]
fn included_optional_pick_selects_only_relevant_catalogs() {
    let runtime = build_runtime(create_studio_skills());
    assert_contains(
        runtime.load("draw", &create_intent_request("Joon at a station")).unwrap().content,
        &["BODY-OF-trains"],
    );
    assert!(!runtime.load("draw", &create_intent_request("Joon at night")).unwrap().content.contains("trains"));
}

#[test]
fn unresolved_pick_renders_menu() {
    let runtime = build_runtime(create_studio_skills());
    for request in [
        Request::default(),
        create_intent_request("an apple"),
        create_intent_request("  "),
        create_intent_request("how someone looks"),
    ] {
        let loaded = runtime.load("draw", &request).unwrap();
        assert_contains(&loaded.content, &["How Mina looks.", "How Joon looks."]);
        assert!(!loaded.content.contains("BODY-OF-mina") && !loaded.content.contains("BODY-OF-joon"), "{request:?}");
    }
}

#[test]
fn invalid_pin_error_lists_valid_choices() {
    let runtime = build_runtime(create_studio_skills());
    assert_contains(runtime.load("draw", &create_pinned_request(&["minna"])).unwrap_err(), &["`mina`"]);
    assert_contains(
        runtime.load("draw", &create_pinned_request(&["mina", "joon"])).unwrap_err(),
        &["`mina`", "`joon`"],
    );
    assert_contains(runtime.load("frame", &create_pinned_request(&["neon"])).unwrap_err(), &["`framing`"]);
}

#[test]
fn sheets_and_shards_are_listed_and_readable_without_pins() {
    let runtime = build_runtime(create_studio_skills());
    let loaded =
        runtime.load("draw", &create_pinned_request(&["mina", "acting", "framing", "neon", "style=oil"])).unwrap();
    let read = |suffix: &str| {
        let path = loaded.resources.iter().find(|path| path.ends_with(suffix)).unwrap();
        assert_contains(&loaded.content, &[path]);
        runtime.resource("draw", path).unwrap().text().unwrap().into_owned()
    };
    assert_eq!(read("oil.png"), "OIL");
    assert_contains(read("wide.md"), &["DETAIL"]);
    assert_contains(&loaded.content, &["r1c1", "r3c4", "Wide shots"]);
    assert!(!loaded.content.contains("DETAIL"));
    assert_contains(
        runtime.load("draw", &create_pinned_request(&["mina", "acting", "style=chalk"])).unwrap_err(),
        &["chalk"],
    );
}

#[test]
fn pins_and_single_candidates_skip_embedder() {
    let embedder = TwoTopicEmbedder::default();
    let builder = create_studio_skills().into_iter().fold(Runtime::builder(), |builder, skill| builder.skill(skill));
    let runtime = builder.ranker(Ranker::semantic(embedder.clone())).build().unwrap();
    runtime.load("frame", &create_intent_request("the subway")).unwrap();
    runtime.load("draw", &create_pinned_request(&["joon", "framing", "acting", "neon"])).unwrap();
    assert_eq!(embedder.0.load(Ordering::Relaxed), 0);
    assert_eq!(
        get_sorted_pins(&runtime.load("draw", &create_intent_request("Joon in the dark subway")).unwrap()),
        ["acting", "framing", "joon", "neon", "trains"]
    );
}
