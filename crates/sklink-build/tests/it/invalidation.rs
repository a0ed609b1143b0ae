//! A build from the saved record compiles exactly the dependents of an edit.

use crate::support::{assert_build_matches_clean_build, create_built_directory, list_compiled, run_build};

const LIBRARY: &str = "
    //- skill rules
    ## Memory

    Keep 3000 MiB free.

    ## Upload

    Shrink images.
    //- skill memory
    ```link
    include: rules
    section: Memory
    ```
    //- skill upload
    ```link
    include: rules
    section: Upload
    as: reference
    ```
    //- skill indirect
    ```link
    include: memory
    ```
    //- skill whole
    ```link
    include: rules
    ```
    //- skill caller
    ```link
    call: rules
    ```
";
const RULES: &str = "skills/rules/SKILL.md";

#[test]
fn edit_compiles_only_its_dependents() {
    let directory = create_built_directory(LIBRARY);
    for (old, new, expected) in [
        ("3000", "a good 4000", &["indirect", "memory", "rules", "whole"][..]),
        ("Shrink", "Compress", &["rules", "upload", "whole"]),
        ("Does rules.", "Has the rules.", &["caller", "rules"]),
        ("## Upload", "## New\n\nText.\n\n## Upload", &["rules", "whole"]),
        ("a good 4000", "3000", &["indirect", "memory", "rules", "whole"]),
    ] {
        directory.replace_text(RULES, old, new);
        assert_eq!(list_compiled(&run_build(&directory)), expected, "{new}");
        assert_eq!(list_compiled(&run_build(&directory)), [""; 0], "{new}");
    }
    assert_build_matches_clean_build(&directory);
}

#[test]
fn edit_outside_section_updates_related_locations() {
    // One lint and one linker warning point into the included section.
    for text in ["Keep $ARGUMENTS free.", "```link\npick: catalog\naxis: [absent]\noptional: true\n```"] {
        let directory = create_built_directory(LIBRARY);
        directory.replace_text(RULES, "Keep 3000 MiB free.", text);
        let before = run_build(&directory).diagnostics;
        assert!(before.iter().any(|diagnostic| !diagnostic.related.is_empty()), "{text}");
        directory.replace_text(RULES, "## Memory", "Introduction.\n\n## Memory");
        let incremental = run_build(&directory).diagnostics;
        directory.remove_path(".sklink");
        assert_eq!(incremental, run_build(&directory).diagnostics);
        assert_ne!(incremental, before);
    }
}

#[test]
fn title_edit_compiles_skills_that_pick_the_catalog() {
    let directory = create_built_directory(
        "//- catalogs/neon.md\n---\ndescription: Neon.\naxis: [light]\n---\n\n# Neon\n\nGlow.\n\
         //- skill user\n```link\npick: catalog\naxis: [light]\n```",
    );
    directory.replace_text("catalogs/neon.md", "# Neon", "# Argon");
    assert_eq!(list_compiled(&run_build(&directory)), ["user"]);
    assert!(directory.read_file("dist/skills/user/SKILL.md").contains("## Argon"));
}
