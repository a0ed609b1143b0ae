//! Fifty clients activate skills while an included catalog is saved repeatedly.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::client::{Client, HttpServer};
use super::{create_project, create_serve_command, format_skill};
use crate::support::TestProject;

const CLIENT_COUNT: usize = 50;
const SKILL_COUNT: usize = 20;
const LINE_COUNT: usize = 20;

/// Editors save by renaming a new file into place, or by emptying the file and filling it.
fn save_rules(tree: &TestProject, version: usize) {
    let section = |title| format!("## {title}\n\n{}\n", format!("Follow rule @{version}@.\n").repeat(LINE_COUNT));
    let text = format_skill("rules", "The house rules.", &(section("First") + &section("Second")));
    if version.is_multiple_of(2) {
        tree.write_atomically("catalogs/rules.md", text)
    } else {
        tree.write_file("catalogs/rules.md", text)
    }
}

/// Asserts that `text` contains a single version, and returns it.
fn extract_version(text: &str) -> usize {
    let versions: Vec<_> = text.split('@').skip(1).step_by(2).collect();
    assert!(
        versions.len() == 2 * LINE_COUNT && versions.iter().all(|version| *version == versions[0]),
        "partially applied edit: {text}"
    );
    versions[0].parse().unwrap()
}

struct Progress {
    /// Its process id.
    server_pid: u32,
    save_count: usize,
    activation_count: usize,
}

/// Panics if any client receives an error, a stale version or a partial version.
fn run_stress_test(mut should_continue: impl FnMut(Progress) -> bool) {
    let tree = create_project();
    let links = "```link\ninclude: rules\nsection: First\n```\n```link\npick: catalog\naxis: [light]\n```\n\
        ```link\ninclude: rules\nsection: Second\n```";
    (0..SKILL_COUNT).for_each(|n| {
        tree.write_file(&format!("skills/s{n}/SKILL.md"), format_skill(&format!("s{n}"), "Follows rules.", links))
    });
    save_rules(&tree, 0);
    let server = HttpServer::start_server(&mut create_serve_command(&tree, &[]));
    let (saved, served, is_stopped) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let activate = |seed: usize| {
        let (mut client, mut random) = (server.create_client(&[]), fastrand::Rng::with_seed(seed as u64));
        while !is_stopped.load(SeqCst) {
            let oldest = saved.load(SeqCst);
            // Every intent is unique, so memory would grow if anything were cached by intent.
            let intent = random.bool().then(|| format!("night streets {}", random.u64(..)));
            let arguments = json!({"skill_name": format!("s{}", random.usize(..SKILL_COUNT)), "intent": intent});
            let version = extract_version(&client.expect_tool_text("activate_skill", arguments));
            assert!(version >= oldest, "version {version} was served after {oldest} was saved");
            served.fetch_add(1, SeqCst);
        }
    };
    thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENT_COUNT).map(|seed| scope.spawn(move || activate(seed))).collect();
        let mut random = fastrand::Rng::with_seed(0);
        let none_failed = || !clients.iter().any(|client| client.is_finished());
        while none_failed()
            && should_continue(Progress {
                server_pid: server.process.0.id(),
                save_count: saved.load(SeqCst),
                activation_count: served.load(SeqCst),
            })
        {
            save_rules(&tree, saved.load(SeqCst) + 1);
            saved.fetch_add(1, SeqCst);
            // Delays both shorter and longer than the server's debounce interval.
            thread::sleep(Duration::from_millis(random.u64(..40)));
        }
        is_stopped.store(true, SeqCst);
    });
}

#[test]
fn concurrent_clients_receive_consistent_versions() {
    run_stress_test(|progress| progress.save_count < 50 || progress.activation_count < 4 * CLIENT_COUNT);
}

#[test]
#[ignore = "takes 30 seconds"]
fn memory_is_bounded_under_sustained_load() {
    let (start, mut peaks, mut system) = (Instant::now(), [0; 3], System::new().unwrap());
    run_stress_test(|Progress { server_pid: server, save_count: saves, activation_count: served }| {
        let Some(peak) = peaks.get_mut(start.elapsed().as_secs() as usize / 10) else {
            println!("{served} activations, {saves} saves; peak resident kB in each ten seconds: {peaks:?}");
            return false;
        };
        let server = Pid::from_u32(server);
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[server]),
            true,
            ProcessRefreshKind::nothing().with_memory(),
        );
        *peak = (system.process(server).unwrap().memory() / 1_000).max(*peak);
        true
    });
    assert!(0 < peaks[2] && peaks[2] <= peaks[1] + peaks[1] / 10);
}
