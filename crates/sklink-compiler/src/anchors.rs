//! Resolution of link fragments.

use sklink_syntax::AnchorIndex;

use crate::{Db, File, parse_outline};

#[salsa::tracked]
pub fn index_anchors(db: &dyn Db, file: File) -> AnchorIndex {
    AnchorIndex::new(parse_outline(db, file))
}
