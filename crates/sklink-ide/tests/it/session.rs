use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use sklink_fixture::TestDirectory;
use sklink_ide::{SearchResult, Session, Update};

use crate::support::{HOST, JOBS, get_root};

/// Reached only if an update is lost.
const TIMEOUT: Duration = Duration::from_secs(60);
const RULE: &str = "Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is.";

fn wait_for_search(session: &mut Session, signal: &Receiver<()>) -> Box<SearchResult> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match session.take_update() {
            Some(Update::Searched(result)) => return result,
            Some(Update::Checked(_) | Update::Linted(_)) => {}
            Some(Update::Failed(message)) => panic!("{message}"),
            None => _ = signal.recv_timeout(session.get_deadline().unwrap_or(deadline).duration_since(Instant::now())),
        }
        assert!(Instant::now() < deadline, "no search result");
    }
}

#[test]
fn search_result_is_that_of_the_latest_buffer() {
    let directory = TestDirectory::from_fixture(&format!(
        "//- skill jobs\n{RULE}\n//- skill host\nFirst.\n\n{RULE}\n//- commit Add the rule"
    ));
    let (sender, signal) = mpsc::channel();
    let mut session = Session::new(&get_root(&directory), move || _ = sender.send(()));
    // The first search is running or finished when the buffer changes.
    while session.take_update().is_some() {}
    session.set_buffer(JOBS, Some(directory.read_file(JOBS).replace("2 GB", "4 GB")));
    let result = wait_for_search(&mut session, &signal);
    assert_eq!(result.iter_problems().map(|problem| problem.get_path()).collect::<Vec<_>>(), [HOST]);

    session.set_buffer(JOBS, None);
    assert_eq!(wait_for_search(&mut session, &signal).iter_problems().count(), 0);
}
