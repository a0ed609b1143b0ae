//! Seeded skills in the shape of public collections: 1,000 of them make about 7,000 files and 70 MB.

use std::path::Path;

use anyhow::Result;

use super::prose::ProseGenerator;
use crate::bench::files::{self, get_skill_path};

const CHUNK_BYTES: usize = 100_000;

/// Writes the skill with this index, which is the same in a tree of any size, and returns its name.
pub(super) fn write_skill(skills: &Path, index: usize) -> Result<String> {
    let mut prose = ProseGenerator::new(index as u64);
    let (name, mut text) = generate_header(&mut prose, index);
    let directory = skills.join(&name);
    let bytes = sample_file_size(&mut prose, 8_000);
    text += &prose.generate_sections(bytes);

    // As in public collections, 29% of the skills have no resource files.
    if prose.rng.u8(..100) < 71 {
        text += "\n## Resources\n\n";
        for number in 0..prose.rng.usize(1..=9) {
            let path = format!("references/{}-{number}.md", prose.choose_noun());
            let bytes = sample_file_size(&mut prose, 8_700);
            let body = prose.generate_sections(bytes);
            files::write_file(
                &directory.join(&path),
                format!("# {}\n\nPart of [{name}](../SKILL.md).\n{body}", prose.generate_title()),
            )?;
            text += &format!("- [{}]({path}): {}\n", prose.generate_title(), prose.generate_sentence());
        }
        for number in 0..prose.rng.usize(0..=4) {
            let path = format!("scripts/{}_{number}.py", prose.choose_verb());
            let bytes = sample_file_size(&mut prose, 7_000);
            files::write_file(&directory.join(&path), prose.generate_python_script(bytes))?;
            text += &format!("- Run `python3 {path}` on the {}.\n", prose.choose_noun());
        }
        for number in 0..prose.rng.usize(0..=3) {
            let path = format!("assets/{}-{number}.bin", prose.choose_noun());
            let mut content = vec![0; sample_file_size(&mut prose, 20_000)];
            prose.rng.fill(&mut content);
            files::write_file(&directory.join(&path), content)?;
            text += &format!("- [{}]({path})\n", prose.generate_title());
        }
    }
    files::write_file(&get_skill_path(skills, &name), text)?;
    Ok(name)
}

pub(super) fn write_single_file_skill(skills: &Path, index: usize, bytes: usize) -> Result<String> {
    let mut prose = ProseGenerator::new(index as u64);
    let (name, head) = generate_header(&mut prose, index);
    let path = get_skill_path(skills, &name);
    files::write_file(&path, head)?;
    // Written in chunks, because the harness's peak memory counts towards each child process.
    for written in (0..bytes).step_by(CHUNK_BYTES) {
        files::append_text(&path, &prose.generate_sections(CHUNK_BYTES.min(bytes - written)))?;
    }
    Ok(name)
}

/// Returns the skill's name, and its text before the first section.
fn generate_header(prose: &mut ProseGenerator, index: usize) -> (String, String) {
    let name = format!("{}-{}-{index}", prose.choose_verb(), prose.choose_noun());
    let description =
        format!("{} Use when asked to {} the {}.", prose.generate_sentence(), prose.choose_verb(), prose.choose_noun());
    let text = format!(
        "---\nname: {name}\ndescription: {description}\n---\n\n# {}\n\n{}",
        prose.generate_title(),
        prose.generate_paragraph()
    );
    (name, text)
}

/// A log-normal size around `mean`: most files are small and a few are ten times as large.
fn sample_file_size(prose: &mut ProseGenerator, mean: usize) -> usize {
    const SIGMA: f64 = 0.9;
    let normal = (0..12).map(|_| prose.rng.f64()).sum::<f64>() - 6.0;
    (mean as f64 * (SIGMA * normal - SIGMA * SIGMA / 2.0).exp()) as usize
}
