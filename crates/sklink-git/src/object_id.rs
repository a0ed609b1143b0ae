use std::fmt;

use serde::{Deserialize, Serialize};

/// The hash of a commit, a tree or a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl ObjectId {
    pub(crate) fn from_gix(id: &gix::oid) -> Self {
        match id.to_owned() {
            gix::ObjectId::Sha1(bytes) => Self::Sha1(bytes),
            gix::ObjectId::Sha256(bytes) => Self::Sha256(bytes),
            _ => unreachable!("the pinned gix version has two hash kinds"),
        }
    }

    /// Whether this is the id of a blob with the content `bytes`.
    pub fn is_hash_of(self, bytes: &[u8]) -> bool {
        let id = self.to_gix();
        gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, bytes).is_ok_and(|hash| hash == id)
    }

    pub(crate) fn to_gix(self) -> gix::ObjectId {
        match self {
            Self::Sha1(bytes) => bytes.into(),
            Self::Sha256(bytes) => bytes.into(),
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_gix().fmt(formatter)
    }
}
