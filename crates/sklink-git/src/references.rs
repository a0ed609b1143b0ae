//! Resolves HEAD and other revisions. gix cannot read the reftable format, so git resolves those references.

use std::io::ErrorKind;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::object_id::ObjectId;
use crate::repository::Repository;

impl Repository {
    /// None before the first commit.
    pub fn read_head(&self) -> Result<Option<ObjectId>> {
        if self.uses_reftable() {
            return self.resolve_with_git("HEAD");
        }
        Ok(self.inner.to_thread_local().head()?.id().map(|id| ObjectId::from_gix(&id)))
    }

    /// The other parents of the merge that is being committed.
    pub fn read_merge_heads(&self) -> Result<Vec<ObjectId>> {
        match std::fs::read_to_string(self.inner.git_dir().join("MERGE_HEAD")) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            text => text?.lines().map(parse_object_id).collect(),
        }
    }

    /// The commits at which a shallow clone ends.
    pub fn read_shallow_commits(&self) -> Result<Vec<ObjectId>> {
        let commits = self.inner.to_thread_local().shallow_commits()?;
        Ok(commits.iter().flat_map(|commits| commits.iter()).map(|id| ObjectId::from_gix(id)).collect())
    }

    /// The commits against which the work tree is compared for the changes since `revision`. Something is new only if
    /// it is absent from all of them.
    ///
    /// There is none before the first commit, and one for each parent while a merge is being committed.
    pub fn find_bases(&self, revision: &str) -> Result<Vec<ObjectId>> {
        let Some(head) = self.read_head()? else {
            return if matches!(revision, "HEAD" | "@") {
                Ok(Vec::new())
            } else {
                self.resolve_commit(revision).map(|_| Vec::new())
            };
        };
        let (other, repository) = (self.resolve_commit(revision)?, self.inner.to_thread_local());
        let parents = [head].into_iter().chain(self.read_merge_heads()?);
        if other == head {
            return Ok(parents.collect());
        }
        let mut bases = Vec::new();
        for parent in parents {
            let base = repository.merge_base(other.to_gix(), parent.to_gix())?.map(|id| ObjectId::from_gix(&id));
            bases.extend(base.filter(|base| !bases.contains(base)));
        }
        if bases.is_empty() { Err(Error::NoMergeBase) } else { Ok(bases) }
    }

    /// The files whose change can alter the result of [`Self::read_head`], [`Self::read_merge_heads`] or
    /// [`Self::read_shallow_commits`]. Some may not exist.
    pub fn list_state_files(&self) -> Vec<PathBuf> {
        let repository = self.inner.to_thread_local();
        let (own, common) = (repository.git_dir(), repository.common_dir());
        let mut files = Vec::from(["HEAD", "MERGE_HEAD"].map(|name| own.join(name)));
        files.push(common.join("shallow"));
        if self.uses_reftable() {
            files.extend([own, common].map(|directory| directory.join("reftable/tables.list")));
        } else {
            files.push(common.join("packed-refs"));
            files.extend(repository.head_name().ok().flatten().map(|name| common.join(name.as_bstr().to_string())));
        }
        files.dedup();
        files
    }

    fn resolve_commit(&self, revision: &str) -> Result<ObjectId> {
        if self.uses_reftable() {
            return self.resolve_with_git(&format!("{revision}^{{commit}}"))?.ok_or(Error::UnknownRevision);
        }
        let repository = self.inner.to_thread_local();
        Ok(ObjectId::from_gix(&repository.rev_parse_single(revision)?.object()?.peel_to_commit()?.id))
    }

    fn uses_reftable(&self) -> bool {
        let repository = self.inner.to_thread_local();
        repository.config_snapshot().string("extensions.refStorage").is_some_and(|format| format == "reftable")
    }

    fn resolve_with_git(&self, revision: &str) -> Result<Option<ObjectId>> {
        let output = self.run_git(&["rev-parse", "--verify", "--quiet", "--end-of-options", revision])?;
        output.as_deref().map(parse_object_id).transpose()
    }
}

fn parse_object_id(line: &str) -> Result<ObjectId> {
    Ok(ObjectId::from_gix(&gix::ObjectId::from_hex(line.trim().as_bytes())?))
}
