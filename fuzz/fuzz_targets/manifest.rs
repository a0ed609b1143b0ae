//! A build deletes what a manifest lists, so one that is accepted names nothing outside its directory.
#![no_main]

use std::path::{Component, Path};

use sklink_project::Manifest;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(manifest) = Manifest::from_bytes(bytes) else { return };
    for path in manifest.iter_paths() {
        let mut parts = Path::new(&path).components().peekable();
        assert!(parts.peek().is_some(), "the output directory itself is listed");
        assert!(parts.all(|part| matches!(part, Component::Normal(name) if name != ".git")), "{path:?} is listed");
    }
    let written = manifest.to_bytes();
    assert_eq!(Manifest::from_bytes(&written).as_ref(), Ok(&manifest));
    let checked_out_on_windows = format!("\u{feff}{}", String::from_utf8_lossy(&written).replace('\n', "\r\n"));
    assert_eq!(Manifest::from_bytes(checked_out_on_windows.as_bytes()), Ok(manifest));
});
