//! A runtime that serves one target.

use sklink_fixture::TestDirectory;
use sklink_runtime::{Request, Runtime};

#[test]
fn runtime_serves_the_selected_target() {
    let directory = TestDirectory::default();
    directory.write_file("sklink.toml", "[targets.codex]\nexclude = [\"hooks\"]\nreplace = { Claude = \"Codex\" }\n");
    directory.write_skill("tea", "Ask Claude<!-- sklink:if codex --> twice<!-- /sklink:if -->.");
    directory.write_skill("hooks", "Text.");
    let root = directory.get_root();
    let load_body = |runtime: &Runtime| runtime.load("tea", &Request::default()).unwrap().body().trim().to_owned();
    for runtime in [Runtime::open_target(&root, "codex"), Runtime::builder().folder(&root).target("codex").build()] {
        let runtime = runtime.unwrap();
        assert_eq!((load_body(&runtime).as_str(), runtime.skills().len()), ("Ask Codex twice.", 1));
    }
    assert_eq!(load_body(&Runtime::open(&root).unwrap()), "Ask Claude.");
    assert!(Runtime::open_target(&root, "other").is_err());
    assert!(Runtime::builder().folder(&root).target("other").build().is_err());
}
