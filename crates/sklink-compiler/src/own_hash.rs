//! Hashes of a document's own files, which a build compares with its record.

use crate::parse::read_digest;
use crate::shared_copies::check_shared_copies;
use crate::{Db, Document, hash_value};

/// Hashes the bytes of `path`. After a failed read it returns the hash of a missing file, even if a retry would
/// succeed, so that a result derived from the failure is never validated against the readable file.
pub fn hash_file(db: &dyn Db, path: &str) -> u64 {
    hash_value(&if db.has_read_failed(path) { None } else { read_digest(db, path) })
}

/// Hashes the inputs of `document` and the bytes of its files.
pub fn compute_own_hash(db: &dyn Db, document: Document) -> u64 {
    let resources: Vec<_> =
        document.resources(db).iter().map(|resource| (resource, hash_file(db, &resource.path))).collect();
    let attributes = (
        document.kind(db),
        document.default_name(db),
        document.plugin(db),
        document.problems(db),
        document.ignored_paths(db),
        check_shared_copies(db, document),
    );
    hash_value(&(attributes, hash_file(db, document.get_path(db)), resources))
}

/// Memoizes [`compute_own_hash`].
#[salsa::tracked(returns(copy))]
pub fn get_own_hash(db: &dyn Db, document: Document) -> u64 {
    document.entry(db).revision(db);
    for resource in document.resources(db) {
        db.intern_file(&resource.path).revision(db);
    }
    compute_own_hash(db, document)
}
