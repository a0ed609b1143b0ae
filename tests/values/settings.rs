//! Invalid entries of `[values]`.

use super::{PYTHON, SETUP, create_project};

#[test]
fn invalid_entry_is_reported_at_its_line_and_nothing_is_written() {
    for (entry, line, message) in [
        ("patterns = ['Node {}']", 4, "exactly one of"),
        ("value = 26\ncount = 'skills'", 6, "exactly one of"),
        ("value = 3.10", 5, "in quotes"),
        ("value = ''", 5, "is empty"),
        ("value = 26\npatterns = ['Node']", 6, "has no `{}`"),
        ("value = 26\npatterns = [\n'Node {}',\n'{} to {}']", 8, "more than one"),
        ("value = 26\npatterns = ['{}']", 6, "every token"),
        ("value = 26\npatterns = [\n'Node {}',\n'Nod {}']", 8, "matches nothing"),
        ("value = 26\npatterns = ['Node {}']\nfiles = ['doc/**']", 7, "matches no file"),
        ("value = 26\npatterns = ['Node {}']\nfiles = ['[a']", 7, "glob"),
        ("value = 26\npatterns = ['Node {}']\nfiles = ['../**']", 7, "outside the project"),
        ("value = 26\nkeys = ['package.json']", 6, "a file and a key"),
        ("value = 26\nkeys = ['package.json#engine']", 6, "matches no text"),
        ("value = 26\nkeys = ['broken.json#node']", 6, "cannot parse broken.json:2"),
        ("source = 'missing.json#version'", 5, "cannot read"),
        ("source = 'package.json#engine'", 5, "at this key"),
        ("source = 'package.json'\npatterns = ['Node {}']", 5, "no pattern"),
        ("count = 'skill'", 5, "cannot be counted"),
        ("count = 'skills:x-*'", 5, "no skill has"),
        ("count = 'agents/*'", 5, "matches no file"),
        ("value = '2.7'\npatterns = ['Python {}']", 3, "both match skills/setup/SKILL.md"),
    ] {
        let project = create_project(&format!("{PYTHON}[values.node]\n{entry}\n"), "Python 3.9 and Node 22.");
        project.write_file("package.json", "{\"version\": \"1.0.0\"}\n");
        project.write_file("broken.json", "{\n<<<<<<< HEAD\n");
        let output = project.run_command(&["sync"]);
        let text = format!("{}{}", output.stdout, output.stderr);
        assert!(
            output.code != 0 && text.contains(message) && text.contains(&format!("sklink.toml:{line}")),
            "{entry}: {text}"
        );
        assert!(project.read_file(SETUP).contains("Python 3.9 and Node 22."));
        assert_ne!(project.run_command(&["drift"]).code, 0, "{entry}");
    }
}
