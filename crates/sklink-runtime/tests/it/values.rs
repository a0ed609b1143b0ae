use sklink_fixture::TestDirectory;
use sklink_runtime::{Request, Runtime};

use crate::support::{format_document, format_link};

#[test]
fn each_preloaded_directory_keeps_its_values_and_libraries() {
    let directory = TestDirectory::default();
    directory.write_file("first/sklink.toml", "libraries = ['../kit']\nvalues.version.source = 'VERSION'\n");
    directory.write_file("first/VERSION", "1.0.0\n");
    let body = format!("Version {{{{version}}}}.\n\n{}", format_link("include: vendored"));
    directory.write_file("first/skills/one/SKILL.md", format_document("one", &body));
    directory.write_file("second/skills/two/SKILL.md", format_document("two", "Version {{version}}."));
    directory.write_file("kit/vendored/SKILL.md", format_document("vendored", "From the kit."));
    let builder = Runtime::builder().folder(directory.resolve_path("first")).folder(directory.resolve_path("second"));
    let runtime = builder.build().unwrap();
    let load_body = |name| runtime.load(name, &Request::default()).unwrap().body().trim().to_owned();
    assert_eq!(load_body("one"), "Version 1.0.0.\n\nFrom the kit.");
    assert_eq!(load_body("two"), "Version {{version}}.");
    assert_eq!(runtime.skills().len(), 2);
}
