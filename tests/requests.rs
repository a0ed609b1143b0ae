//! `load`, `search` and `list`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{TestProject, format_link, get_codes, get_strings};

fn create_catalog_project() -> TestProject {
    let tree =
        TestProject::with_skills(&[("draw", &format_link("pick: catalog\naxis: [light]")), ("sweep", "Take a broom.")]);
    for (name, description) in [("neon", "Lamps at night."), ("daylight", "Morning sun.")] {
        let text = format!("---\nname: {name}\ndescription: {description}\naxis: [light]\n---\n\nBODY-OF-{name}\n");
        tree.write_file(&format!("catalogs/{name}/CATALOG.md"), text);
    }
    tree.write_file("catalogs/neon/shards/signs.md", "# Signs\n\nDETAIL\n");
    tree.write_file(
        "skills/hidden/SKILL.md",
        "---\nname: hidden\ndescription: A broom.\nmetadata: {internal: true}\n---\nGo.\n",
    );
    tree
}

fn get_names(skills: &Value) -> Vec<&str> {
    skills.as_array().unwrap().iter().map(|skill| skill["name"].as_str().unwrap()).collect()
}

#[test]
fn load_reproduces_content_from_printed_pins() {
    let tree = create_catalog_project();
    let first = tree.run_command(&["load", "draw", "--intent", "a street at night", "--explain"]);
    assert!(first.stdout.contains("BODY-OF-neon") && !first.stdout.contains("daylight"), "{first:?}");
    assert!(first.stderr.contains("nothing in the intent matches it"), "{first:?}");
    let pins: Vec<_> = first.stderr.split_once("Pins: ").unwrap().1.split_whitespace().collect();
    assert_eq!(tree.run_command(&[&["load", "draw"], &pins[..]].concat()).stdout, first.stdout);
}

#[test]
fn load_matches_build_output_and_reflects_edits() {
    let tree = create_catalog_project();
    tree.run_json(&["build"], 0);
    assert_eq!(tree.run_command(&["load", "draw"]).stdout, tree.read_file("dist/skills/draw/SKILL.md"));
    tree.replace_text("catalogs/neon/CATALOG.md", "Lamps at night", "Lamps at dusk!");
    assert_eq!(get_strings(&tree.run_json(&["load", "draw", "--intent", "dusk"], 0)["pins"]), ["neon"]);
}

#[test]
fn load_reads_shard_on_demand() {
    let tree = create_catalog_project();
    let reply = tree.run_json(&["load", "draw", "--pin", "neon"], 0);
    let [shard] = get_strings(&reply["resources"])[..] else { panic!("{reply}") };
    assert_eq!(tree.run_command(&["load", "draw", "--resource", shard]).stdout, "# Signs\n\nDETAIL\n");
    assert!(tree.run_command(&["load", "draw", "--resource", "signs.md"]).stderr.contains(shard));
}

#[test]
fn failed_load_prints_only_the_error() {
    let tree = create_catalog_project();
    tree.write_skill("broken", &format!("Before.\n\n{}", format_link("include: swep")));
    for (arguments, code, hint) in [
        (&["load", "broken"][..], "E008", "`sweep`"),
        (&["load", "drw"], "E008", "`draw`"),
        (&["load", "draw", "--pin", "neom"], "E014", "`neon`"),
    ] {
        let output = tree.run_command(arguments);
        assert!(output.code == 1 && output.stdout.is_empty() && output.stderr.contains(hint), "{output:?}");
        let reply = tree.run_json(arguments, 1);
        assert!(get_codes(&reply).contains(&code) && reply["content"] == "", "{reply}");
    }
    assert_eq!(tree.run_command(&["load", "draw", "--var", "style"]).code, 2);
}

#[test]
fn load_reports_catalog_unavailable_to_picks() {
    let tree = create_catalog_project();
    tree.write_file("catalogs/neon/CATALOG.md", "");
    assert!(tree.run_command(&["load", "draw", "--intent", "night"]).stderr.contains("no pick can offer `neon`"));
    assert!(!tree.run_command(&["load", "sweep"]).stderr.contains("neon"));
}

#[test]
fn list_and_search_exclude_internal_skills() {
    let tree = create_catalog_project();
    assert_eq!(get_names(&tree.run_json(&["list"], 0)["skills"]), ["draw", "sweep"]);
    assert_eq!(get_names(&tree.run_json(&["search", "a broom"], 0)["results"]), ["sweep"]);
    tree.run_json(&["load", "hidden"], 0);
}

#[test]
fn list_reports_omitted_skills() {
    let tree = create_catalog_project();
    tree.write_file("skills/torn/SKILL.md", "---\nname: torn\n");
    for (format, budget) in [("human", "60"), ("xml", "130"), ("json", "60")] {
        let output = tree.run_command(&["list", "--format", format, "--budget", budget]);
        assert!(
            output.stdout.contains("2 skills are not listed") && output.stdout.contains("sklink search"),
            "{output:?}"
        );
        assert!(output.stderr.contains("skills/torn/SKILL.md"), "{output:?}");
    }
    assert_eq!(TestProject::new().run_command(&["list"]).code, 1);
}

#[test]
fn search_responds_to_each_stdin_line_immediately() {
    let tree = create_catalog_project();
    let mut child = tree.create_command(&["search", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (query, expected) in [("\u{feff}sweeping\r", &["sweep"][..]), ("", &[]), ("drawing", &["draw"])] {
        writeln!(stdin, "{query}").unwrap();
        assert_eq!(
            get_names(&serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["results"]),
            expected
        );
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn missing_model_fails_only_semantic_requests() {
    let tree = create_catalog_project();
    tree.write_file("sklink.toml", "[search]\nmodel = './absent'\n");
    for arguments in [&["search", "broom"][..], &["load", "draw", "--intent", "night"]] {
        let reply = tree.run_json(arguments, 1);
        assert!(reply["error"].as_str().unwrap().contains("absent"), "{reply}");
    }
    tree.run_json(&["load", "draw", "--pin", "neon", "--intent", "night"], 0);
    tree.run_json(&["list"], 0);
    tree.write_file("sklink.toml", "[search]\nsemantic = false\nmodel = './absent'\n");
    tree.run_json(&["search", "broom"], 0);
    tree.write_file("sklink.toml", "[search]\nsemantik = true\n");
    assert!(tree.run_command(&["search", "broom"]).stderr.contains("`semantic`"));
}

#[test]
fn failed_download_reports_error_and_writes_no_file() {
    let tree = create_catalog_project();
    tree.write_file("sklink.toml", "[search]\nmodel = 'owner/name'\n");
    for (response, expected) in [
        ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "check the id"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{\"model_type\":", "try again"),
    ] {
        let hub = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut search = tree.create_command(&["search", "broom"]);
        search.env("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap())).env("NO_PROXY", "*");
        search.env("SKLINK_CACHE_DIR", tree.resolve_path("cache")).env_remove("HF_HUB_OFFLINE").env_remove("HF_TOKEN");
        std::thread::spawn(move || {
            let (mut stream, _) = hub.accept().unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(response.as_bytes()).unwrap();
        });
        let output = search.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && stderr.contains(expected), "{stderr}");
        assert!(tree.read_files("cache").is_empty());
    }
}
