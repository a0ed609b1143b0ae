use sklink_syntax::apply_edits;
use sklink_syntax::value::{KeyPath, Restatement, ValuePattern, ValueText};

fn apply_restatements(path: &str, text: &str, restatements: &[Restatement]) -> Result<String, String> {
    let edits: Vec<_> = restatements.iter().filter_map(Restatement::to_edit).collect();
    ValueText::new(path, text).check_edits(edits.clone())?;
    Ok(apply_edits(text, 0..text.len(), edits).unwrap())
}

fn update_by_pattern(path: &str, text: &str, pattern: &str, value: &str) -> Result<String, String> {
    let pattern = ValuePattern::parse(pattern).unwrap();
    apply_restatements(path, text, &ValueText::new(path, text).match_pattern(&pattern, value))
}

fn update_by_key(path: &str, text: &str, key_path: &str, value: &str) -> Result<String, String> {
    let key_path = KeyPath::parse(key_path).unwrap();
    apply_restatements(path, text, &ValueText::new(path, text).match_key_path(&key_path, value).unwrap())
}

#[test]
fn pattern_replaces_the_whole_token_and_nothing_else() {
    for (pattern, value, text, expected) in [
        ("Python {}", "3.14", "Use Python 3.9.", "Use Python 3.14."),
        ("Python {}", "3.14", "Python 3.12.7 or Python 3.12+", "Python 3.14 or Python 3.14+"),
        ("Python {}", "3.14", "Python **3.12**, Python `3.12`", "Python **3.14**, Python `3.14`"),
        ("Python {}", "3.14", "> Use Python\r\n> 3.12 here", "> Use Python\r\n> 3.14 here"),
        ("Python {}", "3.14", "_Python\u{a0}3.12_ を使うPython 3.12を", "_Python\u{a0}3.14_ を使うPython 3.14を"),
        ("Python {}", "3.14.1", "Python 3.14", "Python 3.14.1"),
        ("python:{}", "3.14", "FROM python:3.12-slim", "FROM python:3.14-slim"),
        ("--python {}", "3.14", "uv --python \\\n  3.13rc1 x", "uv --python \\\n  3.14 x"),
        ("kit {}", "2.0.0", "kit v1.2.3-rc.1, kit 1.2.3+g12ab.", "kit v2.0.0, kit 2.0.0."),
        ("kit-{}.tar.gz", "v2.0.0-beta.2", "kit-1.0.0.tar.gz", "kit-2.0.0-beta.2.tar.gz"),
        ("retry({}", "7", "retry(5,100) retry(5,100,200)", "retry(7,100) retry(7,100,200)"),
        ("limit,{}", "7", "limit,5,100", "limit,7,100"),
        ("{} skills", "1200", "all 1,000 skills, **7** skills", "all 1,200 skills, **1200** skills"),
        ("skills-{}-blue", "12", "badge/skills-9-blue", "badge/skills-12-blue"),
        ("pass {} to", "--force", "pass `--yes` to it; pass it to", "pass `--force` to it; pass it to"),
        ("at least {}", "8 GB", "at least 4 GB, at least 3 times", "at least 8 GB, at least 3 times"),
        ("Use {}", "opus-5", "Use the id. Use sonnet-4.5.", "Use the id. Use opus-5."),
        ("model: {}", "opus-5", "model: sonnet", "model: opus-5"),
        ("as of {}", "2027-01-07", "as of 2026-03-01.", "as of 2027-01-07."),
        ("see {}", "https://b.example/x?y=1", "see it, see https://a.example.", "see it, see https://b.example/x?y=1."),
        ("under the {} license", "Apache 2.0", "under the New BSD license", "under the Apache 2.0 license"),
    ] {
        assert_eq!(update_by_pattern("a.md", text, pattern, value).unwrap(), expected, "{pattern}");
    }
}

#[test]
fn pattern_leaves_other_tokens_alone() {
    for (pattern, value, text) in [
        ("Python {}", "3.14", "Python scripts, Python 3, CPython 3.12, Python 3.14.1, Python 3.14."),
        ("Python {}", "3.14", "Python 3.10-3.12, Python {{python}}, Python\n\n3.1 Setup, Python\n# 3.1 Setup"),
        ("Python {}", "3.14", "Python 3.9 <!-- sklink:keep -->\n<!-- sklink:keep -->\nPython 3.8"),
        ("Node {}", "26", "Node 22.1, Node 22x, and Node\n2. Next step"),
        ("all {} skills", "12", "install 3 skills, all 3 skillsets, all 3 skills-based"),
        ("{} skills", "12", "10-20 skills, 1.5 skills, v2 skills"),
        ("--python {}", "3.14", "--no--python 3.12"),
    ] {
        assert_eq!(update_by_pattern("a.md", text, pattern, value).unwrap(), text);
    }
}

#[test]
fn version_of_a_dependency_is_not_the_manifests_version() {
    for (path, pattern, template) in [
        (
            "a.json",
            r#""version": "{}""#,
            r#"{"tool": {"version": "9.0.0"}, "version":"OWN", "plugins": [{"version": "OWN"}]}"#,
        ),
        (
            "a.json",
            r#""version": "{}""#,
            r#"{"dependencies": {"x": {"version": "9.0.0"}}, "servers": [{"version": "OWN"}]}"#,
        ),
        (
            "Cargo.toml",
            r#"version = "{}""#,
            "[package]\nrust-version = \"1.80\"\nversion = \"OWN\"\n[dependencies]\nx = { version = \"9.0\" }\n[dependencies.y]\nversion = \"9.0\"\n",
        ),
        ("Cargo.toml", r#"own = { version = "{}""#, "[dependencies]\nown = { version = \"OWN\" }\n"),
        ("Chart.yaml", "version: {}", "name: 차트\nversion: 'OWN' # own\ndependencies:\n  - version: 9.0.0\n"),
    ] {
        let updated = update_by_pattern(path, &template.replace("OWN", "1.0.0"), pattern, "2.0.0");
        assert_eq!(updated.unwrap(), template.replace("OWN", "2.0.0"));
        let (old_text, patterns) = (template.replace("OWN", "1.0.0"), [ValuePattern::parse(pattern).unwrap()]);
        assert_eq!(ValueText::new(path, &old_text).find_first_token(&patterns).unwrap().1, "1.0.0");
    }
}

#[test]
fn key_path_selects_by_index_name_and_wildcard() {
    let text = r#"{"p": [{"name": "a", "v": "1.0"}, /* c */ {"name": "b", "v": "v1.0"}], ".": "1.0"}"#;
    let update = |key_path| update_by_key("a.json", text, key_path, "2.0").unwrap();
    assert_eq!(update("p.0.v"), text.replacen("1.0", "2.0", 1));
    assert_eq!(update("p.b.v"), text.replace("v1.0", "v2.0"));
    assert_eq!(update("p.*.v"), text.replacen("1.0", "2.0", 2));
    assert_eq!(update("'.'"), text.replace(r#"".": "1.0""#, r#"".": "2.0""#));
    assert!(["", "a..b", "a[0].b", "'a"].iter().all(|key_path| KeyPath::parse(key_path).is_err()));
}

#[test]
fn replacement_is_encoded_for_its_format_or_refused() {
    for (path, text, value, expected) in [
        ("a.json", r#"{"k": "x"}"#, r#"a "b" \c"#, Some(r#"{"k": "a \"b\" \\c"}"#)),
        ("a.json", r#"{"k": 3}"#, "12", Some(r#"{"k": 12}"#)),
        ("a.json", r#"{"k": 3.9}"#, "3.14.1", None),
        ("a.json", r#"{"k": 3.9}"#, "3.10", None),
        ("a.toml", "k = 'x'", "it's", None),
        ("a.toml", "k = \"\"\"x\"\"\" # c", "y", Some("k = \"\"\"y\"\"\" # c")),
        ("a.yml", "k: 3.9 # c\r\n", "3.10", Some("k: \"3.10\" # c\r\n")),
        ("a.yml", "k: 3.9\n", "3.14", Some("k: 3.14\n")),
        ("a.yml", "k: x\n", "a: b # c", Some("k: \"a: b # c\"\n")),
        ("a.yml", "e:\nk: 'x' # c\n", "it's", Some("e:\nk: 'it''s' # c\n")),
        ("a.yml", "k: >-\n  x\nz: 1\n", "a: b", Some("k: >-\n  a: b\nz: 1\n")),
        ("a.md", "---\né: 1\nk: \"x\"\n---\nk: x\n", "y", Some("---\né: 1\nk: \"y\"\n---\nk: x\n")),
    ] {
        assert_eq!(update_by_key(path, text, "k", value).ok().as_deref(), expected, "{text}");
    }
    assert!(update_by_pattern("a.yml", "k: say (x) now\n", "({})", "a #b").is_err());
}

#[test]
fn random_text_converges_in_one_update() {
    let pieces =
        ["Python", " ", "\n", "3", ".", "14", "-", "rc", "v", "é", "\"", "k: ", "`", ",", "000", "{", "}", "skills"];
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let path = ["a.md", "a.yml", "a.json", "a.toml"][random.usize(..4)];
        for (pattern, value) in [("Python {}", "3.14"), ("{} skills", "12"), ("k: {}", "a-1"), ("\"{}\"", "a b")] {
            if let Ok(updated) = update_by_pattern(path, &text, pattern, value) {
                assert_eq!(update_by_pattern(path, &updated, pattern, value).as_ref(), Ok(&updated), "{path} {text:?}");
            }
        }
    }
}
