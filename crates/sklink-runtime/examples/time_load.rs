//! Times a load through the library, for `cargo xtask bench`: `time_load DIRECTORY SKILL [PIN]...`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use sklink_runtime::{Request, Runtime};

const LOADS: u32 = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [directory, skill, pins @ ..] = &arguments[..] else {
        return Err("usage: time_load DIRECTORY SKILL [PIN]...".into());
    };
    let runtime = Runtime::builder().folder(directory).build()?;
    let request = Request { pins: pins.to_vec(), ..Request::default() };
    let start = Instant::now();
    for _ in 0..LOADS {
        black_box(runtime.load(skill, &request)?);
    }
    println!("{}", serde_json::json!({"nanoseconds": (start.elapsed() / LOADS).as_nanos() as u64}));
    Ok(())
}
