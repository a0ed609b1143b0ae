//! `cargo xtask bench`. To time another part of the product, add a module under `areas`.

mod areas;
mod files;
mod peers;
mod process;
mod runner;
mod table;
mod tree;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use self::areas::{AREAS, Benchmark};
use self::peers::Peers;
use self::runner::Bench;
use self::table::{Section, TARGET_SIZE};
use self::tree::{Source, Tree};

#[derive(Args)]
pub(crate) struct Options {
    /// A directory of skills to measure on, which is only read [default: a generated tree]
    directory: Option<PathBuf>,
    /// Tree sizes; DIRECTORY's skills are repeated under new names [default: 1000, or all of DIRECTORY]
    #[arg(long, value_delimiter = ',', value_name = "N,...")]
    skills: Vec<NonZeroUsize>,
    /// Measure each tree as it is, with includes and calls added, or both
    #[arg(long, value_enum, default_value_t = Links::Both)]
    links: Links,
    /// Run these areas alone
    #[arg(long, value_delimiter = ',', value_name = "AREA,...")]
    #[arg(value_parser = PossibleValuesParser::new(AREAS.iter().map(|area| area.name)))]
    only: Vec<String>,
    /// Timed runs of each case, after one warm-up run
    #[arg(long, default_value = "5", value_name = "N")]
    runs: NonZeroUsize,
    /// Install other tools under target/ and time them too (needs Python 3.12 and Node.js 26)
    #[arg(long)]
    peers: bool,
    /// Time this binary, and skip the release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Links {
    Without,
    With,
    Both,
}

pub(crate) fn run_benchmarks(options: &Options) -> Result<()> {
    let source = options.directory.as_deref().map_or(Ok(Source::Generated), Source::from_directory)?;
    let binary = crate::cargo::resolve_binary(options.binary.as_deref())?;
    let bench = Bench { binary, runs: options.runs.get(), peers: options.peers.then(Peers::new) };
    let (mut on_each_tree, mut once) = (Vec::new(), Vec::new());
    for area in AREAS.iter().filter(|area| options.only.is_empty() || options.only.iter().any(|name| name == area.name))
    {
        match area.measure {
            Benchmark::OnEachTree(measure) => on_each_tree.push((area.name, measure)),
            Benchmark::Once(measure) => once.push((area.name, measure)),
        }
    }

    table::print_method(bench.runs);
    let mut sections = Vec::new();
    let trees = if on_each_tree.is_empty() { Vec::new() } else { options.list_tree_variants(&source) };
    for (size, linked) in trees {
        eprintln!("writing {size} skills");
        let mut tree = Tree::new(&source, size)?;
        if linked {
            tree.add_links()?;
        }
        let mut section = Section::from_tree_size(size, linked, files::measure_directory(&tree.get_root())?);
        for (name, measure) in &on_each_tree {
            tree.remove_build_outputs()?;
            section.add_rows(measure(&bench, &tree).with_context(|| format!("`{name}` failed on {size} skills"))?);
        }
        sections.push(section);
    }
    table::print_growth(&sections);
    for (name, measure) in once {
        table::print_title(name);
        table::print_rows(&measure(&bench).with_context(|| format!("`{name}` failed"))?, true);
    }
    Ok(())
}

impl Options {
    /// Returns the size of each tree to measure, and whether it has links.
    fn list_tree_variants(&self, source: &Source) -> Vec<(usize, bool)> {
        let mut sizes: Vec<usize> = self.skills.iter().map(|size| size.get()).collect();
        if sizes.is_empty() {
            sizes.push(source.get_skill_count().unwrap_or(TARGET_SIZE));
        }
        let variants: &[bool] = match self.links {
            Links::Without => &[false],
            Links::With => &[true],
            Links::Both => &[false, true],
        };
        sizes.into_iter().flat_map(|size| variants.iter().map(move |&linked| (size, linked))).collect()
    }
}
