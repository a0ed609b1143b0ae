//! `cargo xtask imports`.

use std::path::Path;
use std::process::Command;

use sklink_fixture::TestDirectory;

/// Returns whether the workspace at `root` passes, and the violations.
fn check_imports(root: &Path) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask-tools"));
    let output = command.arg("imports").env("CARGO_MANIFEST_DIR", root.join("xtask")).output().unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn workspace_has_no_import_violations() {
    let (is_success, violations) = check_imports(&xtask::get_workspace_root());
    assert!(is_success, "{violations}");
}

#[test]
fn imports_rejects_forbidden_dependencies_and_cycles() {
    let workspace = TestDirectory::from_fixture(
        r#"
        //- Cargo.toml
        [package]
        name = "sklink-syntax"
        edition = "2024"
        [dependencies]
        memchr = "2"
        salsa = "0"
        sklink-project = "0"
        [dev-dependencies]
        gix = "0"
        //- src/lib.rs
        mod a;
        mod b;
        mod leaf;
        mod nested;
        pub use a::A;
        pub use leaf::*;
        //- src/a.rs
        use crate::{Leaf, nested::{self}};
        pub struct A(Leaf);
        fn print_inner() { println!("{}", nested::inner::VALUE) }
        //- src/b.rs
        use crate::A as Alias;
        use std::fs;
        pub const fn create_b(_: Alias) {}
        //- src/nested/mod.rs
        pub mod inner;
        //- src/nested/inner.rs
        pub const VALUE: fn(u8) = super::super::b::create_b;
        //- src/leaf.rs
        /// Unlike [`crate::A`], it imports nothing.
        pub struct Leaf;
        #[cfg(test)]
        mod tests { use crate::A; }
        "#,
    );
    let expected = "\
        sklink-syntax: does not use its dependency memchr\n\
        sklink-syntax: must not depend on salsa\n\
        sklink-syntax: must not depend on sklink-project\n\
        sklink-syntax: b.rs must not use std::fs\n\
        sklink-syntax: import cycle: a.rs -> nested/inner.rs (VALUE) -> b.rs (create_b) -> a.rs (A)\n";
    assert_eq!(check_imports(&workspace.get_root()), (false, expected.to_owned()));
}
