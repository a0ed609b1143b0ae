//! Runs analyses of a project snapshot in the background.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use sklink_project::Project;

/// Runs `action`. If it panics, returns an error message that includes the panic's.
pub fn catch_panic<T>(action: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(action)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        format!("internal error: {}", message.unwrap_or("a query panicked"))
    })
}

/// The error is the message of a panic.
type JobResult<T> = Result<T, String>;

/// A change to the project cancels a running job: salsa unwinds it at its next query.
pub(crate) struct Worker<T> {
    jobs: Sender<Box<dyn FnOnce() + Send>>,
    channel: (Sender<JobResult<T>>, Receiver<JobResult<T>>),
    on_result: Arc<dyn Fn() + Send + Sync>,
}

impl<T: Send + 'static> Worker<T> {
    pub(crate) fn new(on_result: Arc<dyn Fn() + Send + Sync>) -> Self {
        // In the global pool, a job's tasks would be queued before those that a request waits for.
        let pool = rayon::ThreadPoolBuilder::new().build().expect("cannot start the worker threads");
        let (jobs, queue) = mpsc::channel();
        // One job at a time: a query that uses the pool must not steal the tasks of another job's queries.
        std::thread::spawn(move || queue.into_iter().for_each(|job| pool.install(job)));
        Self { jobs, channel: mpsc::channel(), on_result }
    }

    pub(crate) fn spawn_job(&self, project: &Project, job: impl FnOnce(&Project) -> T + Send + 'static) {
        let (snapshot, sender, on_result) = (project.clone(), self.channel.0.clone(), self.on_result.clone());
        let _ = self.jobs.send(Box::new(move || {
            let result = catch_panic(move || job(&snapshot));
            if sender.send(result).is_ok() {
                on_result();
            }
        }));
    }

    /// Discards the results of all jobs so far. Call it with each change to the project.
    pub(crate) fn discard_results(&mut self) {
        self.channel = mpsc::channel();
    }

    pub(crate) fn take_result(&self) -> Option<JobResult<T>> {
        self.channel.1.try_recv().ok()
    }
}

#[cfg(test)]
mod tests {
    use sklink_compiler::{Db, read_text};
    use sklink_fixture::TestDirectory;

    use super::*;

    fn create_worker() -> (TestDirectory, Project, Worker<u8>, Receiver<()>) {
        let directory = TestDirectory::from_fixture("//- skill jobs\nText.");
        let project = Project::open(directory.get_root().as_path().try_into().unwrap()).unwrap();
        let (sender, signal) = mpsc::channel();
        (directory, project, Worker::new(Arc::new(move || _ = sender.send(()))), signal)
    }

    #[test]
    fn panic_fails_one_job_and_the_next_succeeds() {
        let (_directory, project, worker, signal) = create_worker();
        worker.spawn_job(&project, |_| panic!("no such passage"));
        signal.recv().unwrap();
        assert_eq!(worker.take_result(), Some(Err("internal error: no such passage".to_owned())));
        worker.spawn_job(&project, |_| 7);
        signal.recv().unwrap();
        assert_eq!(worker.take_result(), Some(Ok(7)));
    }

    #[test]
    fn edit_cancels_a_job_that_would_never_end() {
        let (_directory, mut project, mut worker, _signal) = create_worker();
        let file = project.db().intern_file("skills/jobs/SKILL.md");
        worker.spawn_job(&project, move |project| {
            loop {
                let _ = read_text(project.db(), file);
            }
        });
        worker.discard_results();
        project.set_buffer("skills/jobs/SKILL.md", Some("Edited.".to_owned()));
        assert_eq!(read_text(project.db(), file).unwrap().text, "Edited.");
        assert_eq!(worker.take_result(), None);
    }
}
