use sklink_ide::{find_definitions, get_completions, get_file_text, get_hover};

use crate::support::{HOST, find_position, open_project};

const FIXTURE: &str = "
//- sklink.toml
libraries = ['kit']
values.version.source = 'package.json#version'
//- package.json
{\"version\": \"1.2.0\"}
//- kit/vendored/SKILL.md
---
description: Vendored.
---
Body.
//- skill review-code
Body.
//- skill review-docs
Body.
//- skill host
Version {{version}}.

```link
list: review-*
columns: [name]
```

```link
include: vendored
```
";

#[test]
fn completion_offers_globs_keys_values_and_library_names() {
    let (_directory, project) = open_project(FIXTURE);
    let list_labels = |marked| {
        let completions = get_completions(project.db(), find_position(&project, HOST, marked)).unwrap();
        completions.candidates.into_iter().map(|candidate| candidate.label).collect::<Vec<_>>()
    };
    assert_eq!(list_labels("list: rev|iew"), ["*", "review-*"]);
    assert_eq!(list_labels("[na|me]"), ["description", "name"]);
    assert_eq!(list_labels("{{ver|sion"), ["version"]);
    assert!(list_labels("include: ven|dored").contains(&"vendored".to_owned()));
}

#[test]
fn hover_and_definition_resolve_lists_values_and_libraries() {
    let (_directory, project) = open_project(FIXTURE);
    let db = project.db();
    for (marked, expected_hover, expected_paths) in [
        ("list: rev|iew", "- `review-docs`: ", &["skills/review-code/SKILL.md", "skills/review-docs/SKILL.md"][..]),
        ("{{ver|sion", "1.2.0", &["package.json"]),
        ("include: ven|dored", "Body.", &["kit/vendored/SKILL.md"]),
    ] {
        let position = find_position(&project, HOST, marked);
        assert!(get_hover(db, position).unwrap().markdown.contains(expected_hover), "{marked}");
        let spans = find_definitions(db, position).unwrap();
        assert!(spans.iter().all(|span| get_file_text(db, span.file).get(span.range.clone()).is_some()));
        assert_eq!(spans.iter().map(|span| span.file.path(db)).collect::<Vec<_>>(), expected_paths);
    }
}
