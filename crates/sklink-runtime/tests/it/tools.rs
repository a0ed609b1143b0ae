use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use sklink_runtime::Runtime;
use sklink_runtime::tools::{ACTIVATE_SKILL, Conversation, READ_SKILL_RESOURCE, Tool, ToolSpec, Toolbox, Wording};

use crate::support::{assert_contains, build_runtime, create_catalog, create_skill, format_link};

fn create_sample_runtime() -> Runtime {
    build_runtime([
        create_skill("brew-tea", "Boil water.")
            .resource("references/times.md", "Two minutes.")
            .resource("assets/cup.png", *b"\x89PNG\0"),
        create_skill("draw", &format_link("pick: catalog\naxis: [light]")),
        create_skill("sweep", "Take a broom."),
        create_catalog("neon", "Lamps at night.", "light"),
        create_catalog("daylight", "Morning sun.", "light"),
    ])
}

fn create_tool(name: &'static str, description: &str) -> Tool {
    Tool::new(ToolSpec::new(name, description), move |_| Ok(format!("{name} ran")))
}

struct TestConversation(Toolbox, Conversation);

impl TestConversation {
    fn new(toolbox: Toolbox) -> Self {
        Self(toolbox, Conversation::default())
    }

    fn list_tool_names(&self) -> Vec<String> {
        self.0.specs(&self.1).unwrap().into_iter().map(|spec| spec.name).collect()
    }

    fn call_tool(&mut self, name: &str, arguments: Value) -> String {
        self.0.call(&mut self.1, name, &arguments).unwrap().text
    }

    fn call_failing_tool(&mut self, name: &str, arguments: Value) -> String {
        self.0.call(&mut self.1, name, &arguments).unwrap_err().to_string()
    }
}

#[test]
fn toolbox_lists_resource_tool_only_if_resources_exist() {
    assert_eq!(
        TestConversation::new(Toolbox::new(build_runtime([create_skill("sweep", "Go.")]))).list_tool_names(),
        ["activate_skill"]
    );
    assert_eq!(
        TestConversation::new(Toolbox::new(create_sample_runtime())).list_tool_names(),
        ["activate_skill", "read_skill_resource"]
    );
}

#[test]
fn activation_returns_body_and_resource_paths() {
    let mut conversation = TestConversation::new(Toolbox::new(create_sample_runtime()));
    assert_eq!(
        conversation.call_tool("activate_skill", json!({"skill_name": "sweep", "intent": null})),
        "Take a broom."
    );
    assert_contains(
        conversation.call_tool("activate_skill", json!(r#"{"skill_name": "brew-tea"}"#)),
        &["Boil water.", "references/times.md"],
    );
    assert_eq!(
        conversation.call_tool(
            "read_skill_resource",
            json!({"skill_name": "brew-tea", "relative_path": "./references/times.md"})
        ),
        "Two minutes."
    );
    let arguments = json!({"skill_name": "brew-tea", "relative_path": "assets/cup.png"});
    let image =
        conversation.0.call(&mut conversation.1, "read_skill_resource", &arguments).unwrap().attachment.unwrap();
    assert_eq!((image.media_type(), &*image.bytes), ("image/png", &b"\x89PNG\0"[..]));
}

#[test]
fn invalid_calls_return_actionable_errors() {
    let mut conversation = TestConversation::new(Toolbox::new(create_sample_runtime()));
    let read = |path: &str| json!({"skill_name": "brew-tea", "relative_path": path});
    for (name, arguments, expected) in [
        ("activate_skil", json!({}), "`activate_skill`"),
        ("activate_skill", json!({"skill_name": "brew-te"}), "`brew-tea`"),
        ("activate_skill", json!({"skill_name": "neon"}), "catalog"),
        ("activate_skill", json!({"name": "sweep"}), "needs `skill_name`"),
        ("activate_skill", json!({"skill_name": 3}), "must be a string"),
        ("activate_skill", json!("{oops"), "invalid JSON"),
        ("activate_skill", json!([]), "JSON object"),
        ("activate_skill", json!({"skill_name": "draw", "pin": ["neon"]}), "`pins`"),
        ("activate_skill", json!({"skill_name": "draw", "pins": "neon"}), "array of strings"),
        ("activate_skill", json!({"skill_name": "draw", "pins": ["neom"]}), "`neon`"),
        ("read_skill_resource", read("times.md"), "`references/times.md`"),
        ("read_skill_resource", read("references"), "`references/times.md`"),
        ("read_skill_resource", read("../unknown/SKILL.md"), "`assets/cup.png`"),
    ] {
        assert_contains(conversation.call_failing_tool(name, arguments), &[expected]);
    }
    assert_eq!(conversation.1, Conversation::default());
}

#[test]
fn names_and_descriptions_can_be_overridden() {
    let wording = Wording::default()
        .name(ACTIVATE_SKILL, "load")
        .description(ACTIVATE_SKILL, "Loads.")
        .parameter_name(ACTIVATE_SKILL, "skill_name", "id")
        .parameter_description(ACTIVATE_SKILL, "skill_name", "Which.")
        .name(READ_SKILL_RESOURCE, "open");
    let mut conversation =
        TestConversation::new(Toolbox::builder(create_sample_runtime()).wording(wording).build().unwrap());
    let spec = &conversation.0.specs(&conversation.1).unwrap()[0];
    assert_eq!((&*spec.name, &*spec.description), ("load", "Loads."));
    assert_eq!(
        (&spec.parameters["required"], &spec.parameters["properties"]["id"]["description"]),
        (&json!(["id"]), &json!("Which."))
    );
    assert_contains(conversation.0.instructions(), &["`load`", "<name>sweep</name>"]);
    assert_contains(conversation.call_tool("load", json!({"id": "brew-tea"})), &["`open`"]);
    assert_contains(conversation.call_failing_tool("activate_skill", json!({})), &["`load`"]);
}

#[test]
fn builder_rejects_invalid_tool_configuration() {
    let builder = || Toolbox::builder(create_sample_runtime());
    for (builder, expected) in [
        (builder().scoped_tool("brew-te", create_tool("a", "")), "`brew-tea`"),
        (builder().tool(create_tool("activate_skill", "")), "two different tools"),
        (builder().tool(create_tool("a", "")).scoped_tool("sweep", create_tool("a", "")), "two different tools"),
        (
            builder().scoped_tool("draw", create_tool("a", "")).scoped_tool("sweep", create_tool("a", "")),
            "two different tools",
        ),
        (builder().wording(Wording::default().name("activate", "x")), "`activate_skill`"),
        (builder().wording(Wording::default().parameter_name(ACTIVATE_SKILL, "intent", "pins")), "one name"),
    ] {
        assert_contains(builder.build().err().unwrap(), &[expected]);
    }
}

#[test]
fn scoped_tools_are_available_only_while_skill_is_active() {
    let timer = create_tool("timer", "Counts down.");
    let toolbox =
        Toolbox::builder(create_sample_runtime()).scoped_tool("brew-tea", timer.clone()).scoped_tool("sweep", timer);
    let mut conversation = TestConversation::new(
        toolbox.scoped_provider("brew-tea", || Ok(vec![create_tool("kettle", "Boils.")])).build().unwrap(),
    );
    assert_contains(conversation.call_failing_tool("timer", json!({})), &["`brew-tea`", "`activate_skill`"]);
    assert_contains(
        conversation.call_tool("activate_skill", json!({"skill_name": "brew-tea"})),
        &["`timer`, `kettle`"],
    );
    conversation.call_tool("activate_skill", json!({"skill_name": "sweep"}));
    assert_eq!(conversation.list_tool_names()[2..], ["deactivate_skill", "timer", "kettle"]);
    assert_eq!(conversation.call_tool("kettle", Value::Null), "kettle ran");
    assert_eq!(conversation.0.specs(&Conversation::default()).unwrap().len(), 2, "another conversation sees none");

    conversation.call_tool("deactivate_skill", json!({"skill_name": "brew-tea"}));
    assert_eq!(conversation.list_tool_names()[2..], ["deactivate_skill", "timer"]);
    conversation.call_failing_tool("kettle", json!({}));
    assert_contains(
        conversation.call_failing_tool("deactivate_skill", json!({"skill_name": "brew-tea"})),
        &["not active", "`sweep`"],
    );
}

#[test]
fn provider_failure_aborts_activation() {
    let is_available = Arc::new(AtomicBool::new(false));
    let provider_flag = is_available.clone();
    let provider = move || {
        if provider_flag.load(Ordering::Relaxed) { Ok(vec![create_tool("kettle", "")]) } else { Err("no power".into()) }
    };
    let mut conversation = TestConversation::new(
        Toolbox::builder(create_sample_runtime()).scoped_provider("sweep", provider).build().unwrap(),
    );
    assert_contains(conversation.call_failing_tool("activate_skill", json!({"skill_name": "sweep"})), &["no power"]);
    assert_eq!(conversation.1.active().count(), 0);
    is_available.store(true, Ordering::Relaxed);
    assert_contains(conversation.call_tool("activate_skill", json!({"skill_name": "sweep"})), &["`kettle`"]);
}

#[test]
fn saved_state_restores_tools_and_picks() {
    let toolbox =
        || Toolbox::builder(create_sample_runtime()).scoped_tool("draw", create_tool("render", "")).build().unwrap();
    let mut conversation = TestConversation::new(toolbox());
    let first = conversation.call_tool("activate_skill", json!({"skill_name": "draw", "intent": "at night"}));
    assert_contains(&first, &["BODY-OF-neon", r#"["neon"]"#]);
    let saved = r#"{"version":1,"skills":{"draw":["neon"]},"found_tools":[]}"#;
    assert_eq!(serde_json::to_string(&conversation.1).unwrap(), saved);

    let mut restored = TestConversation(toolbox(), serde_json::from_str(saved).unwrap());
    assert_eq!(restored.call_tool("render", json!({})), "render ran");
    assert_eq!(restored.call_tool("activate_skill", json!({"skill_name": "draw"})), first);
    assert_contains(
        restored.call_tool("activate_skill", json!({"skill_name": "draw", "intent": "morning"})),
        &["BODY-OF-daylight"],
    );
    assert_contains(serde_json::from_str::<Conversation>(r#"{"version":2}"#).unwrap_err(), &["newer"]);
}

#[test]
fn tool_search_excludes_scoped_tools() {
    let toolbox = Toolbox::builder(create_sample_runtime())
        .searchable_tool(create_tool("getWeather", "Forecasts rain."))
        .searchable_tool(create_tool("send_mail", "Posts a letter."))
        .scoped_tool("sweep", create_tool("weather_vane", "Forecasts the weather."));
    let mut conversation = TestConversation::new(toolbox.build().unwrap());
    assert_eq!(conversation.list_tool_names(), ["activate_skill", "read_skill_resource", "search_tools"]);
    assert_contains(conversation.call_failing_tool("getWeather", json!({})), &["`search_tools`"]);
    conversation.call_tool("activate_skill", json!({"skill_name": "sweep"}));
    assert_eq!(
        conversation.call_tool("search_tools", json!({"query": "weather", "limit": "3"})),
        "- getWeather: Forecasts rain."
    );
    conversation.1.deactivate("sweep");
    assert_eq!(conversation.list_tool_names(), ["activate_skill", "read_skill_resource", "search_tools", "getWeather"]);
    assert_eq!(conversation.call_tool("getWeather", json!({})), "getWeather ran");
}

#[test]
fn search_finds_skills_beyond_listing_budget() {
    let mut conversation =
        TestConversation::new(Toolbox::builder(create_sample_runtime()).listing_budget(230).build().unwrap());
    assert_contains(conversation.0.instructions(), &["2 skills are not listed", "`search_skills`"]);
    assert_eq!(conversation.call_tool("search_skills", json!({"query": "sweeping"})), "- sweep: Does sweep.");
    assert_contains(conversation.call_tool("search_skills", json!({"query": "astronomy"})), &["No skill matches"]);
}
