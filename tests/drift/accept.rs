//! `drift --accept` adds to `sklink-forks.toml`, and keeps what users wrote there.

use super::*;

const FORKS: &str = "sklink-forks.toml";

#[test]
fn accept_preserves_comments_extra_keys_and_line_endings() {
    for (first, second) in [(ARTICLE, DIGEST), (DIGEST, ARTICLE)] {
        let project = create_drifted_project(true);
        let id = get_first_id(&project.run_json(&["drift"], 1)).to_owned();
        project.run_json(&["drift", "--accept", &format!("{id}:{first}")], 0);
        let additions = "# Runs on the small machine.\nreason = 'small machine' # See the wiki.\n# Ask the owner.\n";
        project.write_file(FORKS, (project.read_file(FORKS) + additions).replace('\n', "\r\n"));
        let additions = additions.replace('\n', "\r\n");

        project.run_json(&["drift", "--accept", &format!("{id}:{second}")], 0);
        let text = project.read_file(FORKS);
        assert!(text.contains(&additions) && !text.replace("\r\n", "").contains('\n'), "{text}");
        assert!(text.find(ARTICLE) < text.find(DIGEST), "{text}");
        assert_eq!(project.run_json(&["drift"], 0)["counts"]["accepted"], 2);

        // After the source changes, the entries are updated in place.
        project.replace_text(SOURCE, "3000", "6000");
        project.run_json(&["drift", "--accept"], 0);
        let text = project.read_file(FORKS);
        assert!(text.contains(&additions) && text.matches("[[fork]]").count() == 2, "{text}");
        project.run_json(&["drift"], 0);
    }
}

#[test]
fn accept_extends_file_without_entries() {
    for text in ["", "# Reviewed by the platform team.", "\u{feff}version = 1\n"] {
        let project = create_drifted_project(true);
        project.write_file(FORKS, text);
        project.run_json(&["drift", "--accept"], 0);
        assert!(project.read_file(FORKS).contains(text));
        assert_eq!(project.run_json(&["drift"], 0)["counts"]["accepted"], 2);
    }
}

#[test]
fn accept_does_not_overwrite_invalid_file() {
    let (project, text) = (create_drifted_project(true), "<<<<<<< HEAD\nversion = 1\n");
    project.write_file(FORKS, text);
    assert!(project.run_json(&["drift", "--accept"], 1)["error"].as_str().unwrap().contains(FORKS));
    assert_eq!(project.read_file(FORKS), text);
}
