//! Extracts the imports, paths and definitions of one file. It reads tokens, so macro arguments count too.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const ITEM_KEYWORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

#[derive(Default)]
pub(super) struct SourceFile {
    pub(super) imports: Vec<Import>,
    /// Every path outside a `use` declaration, as segments.
    pub(super) paths: BTreeSet<Vec<String>>,
    /// The names of the top-level items.
    pub(super) definitions: BTreeSet<String>,
}

pub(super) struct Import {
    pub(super) path: Vec<String>,
    /// The name that it binds, or `*`.
    pub(super) name: String,
    pub(super) is_reexport: bool,
}

impl SourceFile {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let mut file = Self::default();
        file.scan_tokens(text.parse().map_err(|error| anyhow!("{error}"))?, true);
        Ok(file)
    }

    fn scan_tokens(&mut self, stream: TokenStream, is_top_level: bool) {
        let tokens = Vec::from_iter(stream);
        let mut index = 0;
        while index < tokens.len() {
            let (before, rest) = tokens.split_at(index);
            index += match rest {
                [TokenTree::Group(group), ..] => {
                    self.scan_tokens(group.stream(), false);
                    1
                }
                [TokenTree::Ident(keyword), TokenTree::Ident(name), TokenTree::Group(_), ..]
                    if keyword == "mod" && name == "tests" =>
                {
                    3
                }
                [TokenTree::Ident(keyword), TokenTree::Ident(_), ..] if keyword == "use" => {
                    let length = rest.iter().take_while(|token| !is_punctuation(token, ';')).count();
                    self.parse_use_tree(&rest[1..length], Vec::new(), ends_with_visibility(before));
                    length
                }
                [TokenTree::Ident(keyword), TokenTree::Ident(name), ..]
                    if ITEM_KEYWORDS.iter().any(|item| keyword == item) && name != "fn" =>
                {
                    self.definitions.extend(is_top_level.then(|| name.to_string()));
                    2
                }
                [TokenTree::Ident(_), ..] => {
                    let path = parse_path(rest);
                    // Each further segment is preceded by two colons.
                    let length = 3 * path.len() - 2;
                    let is_member = path.len() == 1 && before.last().is_some_and(|token| is_punctuation(token, '.'));
                    self.paths.extend((!is_member).then_some(path));
                    length
                }
                _ => 1,
            };
        }
    }

    fn parse_use_tree(&mut self, tokens: &[TokenTree], mut path: Vec<String>, is_reexport: bool) {
        let own_segments = parse_path(tokens);
        path.extend(own_segments.into_iter().filter(|segment| segment != "self"));
        let name = match tokens {
            [] => return,
            [.., TokenTree::Group(group)] => {
                for tree in Vec::from_iter(group.stream()).split(|token| is_punctuation(token, ',')) {
                    self.parse_use_tree(tree, path.clone(), is_reexport);
                }
                return;
            }
            [.., TokenTree::Ident(last)] if last == "self" => path.last().cloned().unwrap_or_default(),
            [.., last] => last.to_string(),
        };
        self.imports.push(Import { path, name, is_reexport });
    }
}

/// Returns the segments of the path at the start of `tokens`.
fn parse_path(tokens: &[TokenTree]) -> Vec<String> {
    let mut path = Vec::new();
    for chunk in tokens.chunks(3) {
        let [TokenTree::Ident(segment), separator @ ..] = chunk else { break };
        path.push(segment.to_string());
        if !separator.iter().all(|token| is_punctuation(token, ':')) {
            break;
        }
    }
    path
}

fn ends_with_visibility(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., TokenTree::Ident(keyword)] => keyword == "pub",
        [.., TokenTree::Ident(keyword), TokenTree::Group(scope)] => {
            keyword == "pub" && scope.delimiter() == Delimiter::Parenthesis
        }
        _ => false,
    }
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}
